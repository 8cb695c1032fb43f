/* Sets up the calls of each loop, and plays its slow paths. */

#define MIN(a, b) ((u64)(a) < (u64)(b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(x, last) ((x) < 0 ? 0 : (x) > (long)(last) ? (long)(last) : (x))

/* A buffer, a ring or a row. */
typedef struct {
  Item *data, *next, *end;
  /* `count` is `size`, but at least 1. */
  Index own, *at, size, count, step, left;
  u32 head;
} Channel;

#define PARAMETERS                                                             \
  Channel *a, Channel *b, Channel *c, const Item *in, Item *out, Item *gain,   \
      Item *sum, const u8 *marks, const Item *late, Index *wiped, long limit,  \
      long n, const Item reference[static 1]
typedef u64 Loop(PARAMETERS);

/* A multiple of any page's size. */
enum { PAGE = 65536, REGIONS = 17, MAX_TRIPS = 150, CALLS = 24 };

static ptr pool;
static int regions_taken, is_reentered, may_move;
static u64 random_state;

static Loop *loop;
static const char *roles;
static Channel channels[3];
static Item plain[2 * MAX_TRIPS], *in, *out, *gain, *sum, *late;
static Index cursors[2 * MAX_TRIPS];
static u8 marks[MAX_TRIPS];
/* The trips of the call, for a loop that reads them on each. */
long trips;
/* Null unless some trips lead. */
Item *first_items;
long lead_trips;
/* Whether the object that is passed by reference is gone. */
static Item *referent;
long is_freed;
/* The colours may lie among the pixels. */
u32 pixels[4 * MAX_TRIPS + 16], *colours;

OUTLINED static u64 below(u64 bound) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  return (random_state >> 33) % bound;
}

OUTLINED static void tell_all(const Item *items, long count) {
  for (long i = 0; i < count; i++)
    tell(items[i]);
}

/* They end at an unmapped page, or start after one. */
OUTLINED static Item *take(long count) {
  ptr region = pool + (2 * regions_taken++ + 1) * PAGE;
  mprotect(region, PAGE, PROT_READ | PROT_WRITE);
  Item *items = below(3) ? (Item *)(region + PAGE) - count : (Item *)region;
  for (long i = 0; i < count; i++)
    items[i] = below(1000);
  return items;
}

OUTLINED static void unmap(Item *items) {
  mprotect(pool + ((ptr)items - pool) / PAGE * PAGE, PAGE, PROT_NONE);
}

OUTLINED static long awkward_size(long n) {
  long sizes[] = {0, 1, 2, 5, 17, 32, 40, 64, 128, 200, n, n + 1, n - (n > 0)};
  return sizes[below(sizeof sizes / sizeof *sizes)];
}

static int is_buffer(const Channel *c) { return roles[c - channels] == 'b'; }

/* A buffer has room for one more item, which ends it. */
static long items_of(const Channel *c) {
  return is_buffer(c) ? c->size + 1 : c->count;
}

OUTLINED static void resize(Channel *c, long size) {
  c->size = size, c->count = MAX(size, 1);
  c->data = take(items_of(c));
  c->end = c->data + size;
}

/* Leaves room for so many items. */
OUTLINED static void move_cursor(Channel *c, long need) {
  long last = is_buffer(c) ? c->size - need : c->count - 1;
  long places[] = {0, 0, last, below(last + 1)};
  c->own = *c->at = places[below(4)];
  c->next = c->data + c->own;
}

OUTLINED static void tell_state(void) {
  for (Channel *c = channels; c < channels + strlen(roles); c++) {
    tell(AT(c)), tell(c->next - c->data), tell(c->head), tell(c->left);
    tell_all(c->data, items_of(c));
  }
  tell(*gain), tell(*sum);
}

OUTLINED static u64 call(long n) {
  Index *wiped = cursors + (below(4) ? MAX_TRIPS : 0);
  long limits[] = {MAX_TRIPS,    MAX_TRIPS, MAX_TRIPS,
                   below(n + 1), n,         n - (n > 0)};
  return loop(channels, channels + 1, channels + 2, in, out, gain, sum, marks,
              late, wiped, limits[below(6)], n, referent);
}

/* Makes room for so many items. Returns 0 at the end of the input. */
OUTLINED int slow(Channel *c, long need) {
  tell_state();
  switch (below(40)) {
  case 0:
    UNWINDS ? throw(3, 0) : fail(3, 0);
  case 1:
    if (!is_reentered++ && !is_freed)
      tell(call(MIN(trips, 3)));
    break;
  case 2:
  case 3:
    ++*gain, ++*sum;
    break;
  case 4:
  case 5:
    memset(marks, 0, sizeof marks);
    unmap(late);
    break;
  case 6:
  case 7:
  case 8:
    is_freed = 1;
    unmap(referent);
    break;
  case 9:
  case 10:
    move_cursor(channels + below(strlen(roles)), 0);
  }
  if (!is_buffer(c))
    return 1;
  int is_small = (long)c->size < need;
  if (is_small || (may_move && regions_taken < REGIONS - 6 && below(2))) {
    long size = awkward_size(trips);
    if (may_move)
      unmap(c->data);
    resize(c, MAX(size, 3));
  }
  move_cursor(c, need);
  return below(20) > 0;
}

OUTLINED static void arrange(long n) {
  regions_taken = is_reentered = 0, trips = n;
  may_move = below(4) > 0;
  in = take(n), out = take(n), late = take(2);
  gain = plain, sum = plain + 1;
  referent = take(1), is_freed = 0;
  lead_trips = below(2) * below(n + 1), first_items = lead_trips ? plain : NULL;
  colours = pixels + (below(2) ? 4 * MAX_TRIPS : below(4 * n + 8));
  for (long i = 0, kind = below(5); i < MAX_TRIPS; i++)
    marks[i] = kind < 2 ? kind : kind == 2 ? i > n / 2 : below(kind - 1);
  if (!memchr(marks, 1, n) && !memchr(marks, 2, n))
    unmap(late);
  for (Channel *c = channels; c < channels + strlen(roles); c++) {
    c->at = cursors + 3 * below(MAX_TRIPS / 3) + (c - channels);
    resize(c, awkward_size(n));
    move_cursor(c, 0);
    c->step = below(4) ? below(4) : below(300);
    c->left = 1 + below(c->count);
    c->head = (below(2) << 31) + (below(2) ? below(100) : -below(100));
  }
  if (below(4) == 0)
    in = plain + below(8), out = plain + below(8);
  if (!may_move) {
    Channel *c = channels + below(3);
    int exists = c < channels + strlen(roles);
    Item *hit = exists && below(2) ? c->data + below(items_of(c))
                : n > 0            ? out + below(n)
                                   : plain;
    *(below(2) ? &gain : &sum) = hit;
    if (exists && items_of(c) >= n && below(3) == 0)
      in = c->data + below(items_of(c) - n + 1);
  }
}

OUTLINED static void call_and_catch(long n) {
  catcher = (uintptr_t)&n;
  if (!setjmp(way_out))
    tell(call(n));
}

OUTLINED static void test(Loop *tested, const char *name, const char *letters) {
  loop = tested, roles = letters, told = 0;
  memset(plain, 0, sizeof plain);
  for (u32 i = 0; i < sizeof pixels / sizeof *pixels; i++)
    pixels[i] = i;
  for (int round = 0; round < CALLS; round++) {
    long n = round < 3 ? round : below(MAX_TRIPS);
    arrange(n);
    call_and_catch(n);
    tell_state(), tell_all(out, n);
    for (long i = 0; i < 4 * n; i++)
      tell(pixels[i]);
  }
  printf("%s %016llx\n", name, (unsigned long long)told);
}

static void set_up(u64 seed) {
  random_state = seed;
  pool = mmap(NULL, (2 * REGIONS + 2) * PAGE, PROT_NONE,
              MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
