-- A small shop: loaded, queried, changed and checked.
PRAGMA foreign_keys = ON;

CREATE TABLE customer(
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE COLLATE NOCASE,
  region TEXT NOT NULL,
  referrer INTEGER REFERENCES customer ON DELETE SET NULL,
  profile TEXT CHECK (json_valid(profile)));
CREATE TABLE product(code TEXT PRIMARY KEY, price REAL, stock INTEGER) STRICT, WITHOUT ROWID;
CREATE TABLE sale(
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  customer INTEGER REFERENCES customer ON DELETE CASCADE,
  product TEXT REFERENCES product ON UPDATE CASCADE,
  quantity INTEGER CHECK (quantity > 0),
  day TEXT,
  month TEXT AS (substr(day, 1, 7)));
CREATE TABLE audit(product TEXT, change INTEGER);
CREATE TRIGGER restocked AFTER UPDATE OF stock ON product WHEN new.stock <> old.stock
BEGIN
  INSERT INTO audit VALUES (new.code, new.stock - old.stock);
END;

CREATE TEMP TABLE dice AS
WITH RECURSIVE roll(n, r) AS (
  VALUES (1, 42) UNION ALL SELECT n + 1, r * 48271 % 2147483647 FROM roll LIMIT 40000)
SELECT * FROM roll;

BEGIN;
INSERT INTO customer
SELECT n, printf('%c%x-%04d', char(65 + r % 26), r, n),
       CASE r % 4 WHEN 0 THEN 'north' WHEN 1 THEN 'east' WHEN 2 THEN 'south' ELSE 'west' END,
       nullif(n / 3, 0),
       json_object('age', 18 + r % 60, 'tags', json_array(r % 7, r % 11, 'tag' || (r % 5)))
FROM dice WHERE n <= 2000;
INSERT INTO product SELECT 'P' || n, (r % 4000) / 4.0, r % 100 FROM dice WHERE n <= 300;
INSERT INTO sale(customer, product, quantity, day)
SELECT 1 + r % 1900, 'P' || (1 + r / 7 % 300), 1 + r / 11 % 9,
       date('2020-01-01', '+' || (r / 13 % 1461) || ' days')
FROM dice;
COMMIT;

CREATE INDEX sale_by_customer ON sale(customer, day DESC);
CREATE INDEX sale_by_product ON sale(product);
CREATE INDEX bulk_sale ON sale(month) WHERE quantity > 7;
CREATE INDEX customer_by_referrer ON customer(referrer);
CREATE INDEX customer_by_age ON customer(profile ->> 'age');
CREATE VIEW revenue AS
SELECT s.id, region, name, month, code, quantity * price AS amount
FROM sale s JOIN customer c ON c.id = s.customer JOIN product ON code = s.product;
ANALYZE;

SELECT 'regions', region, count(*), sum(amount), round(avg(amount), 3), max(name)
FROM revenue GROUP BY region HAVING count(*) > 10 ORDER BY 4 DESC;
SELECT 'windows', digest(id, place, running, previous, quartile) FROM (
  SELECT id, rank() OVER w AS place, lag(amount) OVER w AS previous, ntile(4) OVER w AS quartile,
         sum(amount) OVER (w ROWS BETWEEN 5 PRECEDING AND 2 FOLLOWING) AS running
  FROM revenue WHERE month < '2021' WINDOW w AS (PARTITION BY region ORDER BY amount, id));
SELECT 'idle', count(*) FROM customer c LEFT JOIN sale s ON s.customer = c.id WHERE s.id IS NULL;
SELECT 'outer', count(*), count(a.n), count(b.n)
FROM (SELECT n FROM dice WHERE n <= 300) a
FULL JOIN (SELECT 2 * n AS n FROM dice WHERE n <= 300) b USING (n);
SELECT 'correlated', digest(name, (SELECT max(day) FROM sale WHERE customer = c.id))
FROM customer c WHERE EXISTS (SELECT 1 FROM sale WHERE customer = c.id AND quantity = 9);
SELECT 'either', count(*) FROM sale WHERE customer BETWEEN 10 AND 40 OR product IN ('P7', 'P70');
SELECT 'sets', digest(customer) FROM (
  SELECT customer FROM sale WHERE quantity = 1 INTERSECT SELECT customer FROM sale WHERE quantity = 2
  EXCEPT SELECT id FROM customer WHERE region = 'west' UNION SELECT 0 ORDER BY 1);
WITH RECURSIVE tree(id, depth) AS (
  SELECT id, 0 FROM customer WHERE referrer IS NULL
  UNION SELECT c.id, depth + 1 FROM customer c JOIN tree ON referrer = tree.id)
SELECT 'referrals', depth, count(*) FROM tree GROUP BY depth;
SELECT 'text', digest(upper(name), replace(name, '-', '::'), instr(name, 'a'), hex(region),
                      quote(trim(name, '0123456789')), unicode(name), format('%10.3e', id / 7.0))
FROM customer WHERE name LIKE '%a%' OR name GLOB '[B-M]*[05]';
SELECT 'dates', strftime('%w', day), count(DISTINCT month), sum(quantity) FILTER (WHERE id % 2),
       max(unixepoch(day, 'start of month', '+1 month'))
FROM sale GROUP BY 2;
SELECT 'json', json_group_object(tag, uses) FROM (
  SELECT CAST(value AS TEXT) AS tag, count(*) AS uses FROM customer, json_each(profile, '$.tags')
  WHERE profile ->> 'age' > 30 GROUP BY 1 ORDER BY 1);
SELECT 'patched', digest(json(jsonb_set(json_patch(profile, '{"vip":true}'), '$.tags[#]', id)))
FROM customer;
SELECT 'dearest', group_concat(code, ' ' ORDER BY price DESC, code) FROM product WHERE price > 970;

SAVEPOINT mistake;
DELETE FROM customer WHERE region = 'east';
SELECT 'cascaded', count(*) FROM sale;
ROLLBACK TO mistake;
RELEASE mistake;
UPDATE product SET stock = stock - sold
FROM (SELECT product, sum(quantity) AS sold FROM sale GROUP BY product) WHERE product = code;
INSERT INTO product SELECT 'P' || (3 * n), 1.5, 500 FROM dice WHERE n <= 150
ON CONFLICT DO UPDATE SET stock = stock + excluded.stock;
UPDATE product SET code = 'Q' || substr(code, 2) WHERE code LIKE 'P1%';
DELETE FROM sale WHERE id % 9001 = 0 RETURNING 'deleted', *;
ALTER TABLE audit ADD COLUMN note BLOB DEFAULT x'00ff';
ALTER TABLE audit RENAME COLUMN change TO delta;
UPDATE audit SET note = zeroblob(9000) WHERE delta > 0;
DROP INDEX bulk_sale;
VACUUM;

SELECT 'audit', count(*), sum(delta), sum(length(note)) FROM audit;
SELECT 'sales', count(*), digest(id, customer, product, quantity, day) FROM sale;
PRAGMA foreign_key_check;
PRAGMA integrity_check;
