-- Many statements on a table of a few rows.
CREATE TABLE settings (name TEXT PRIMARY KEY, value);
CREATE TABLE log (step INTEGER);
CREATE TRIGGER apply AFTER INSERT ON log BEGIN
  INSERT OR REPLACE INTO settings VALUES ('key' || (new.step % 5), upper(hex(new.step)));
  UPDATE settings SET value = substr(value, 2) WHERE name LIKE '%3';
  DELETE FROM log WHERE step < new.step;
END;
WITH RECURSIVE steps(step) AS (SELECT 1 UNION ALL SELECT step + 1 FROM steps WHERE step < 3000)
INSERT INTO log SELECT step FROM steps;
SELECT * FROM settings ORDER BY name;
