/* Calls each nest with arguments that are drawn to be awkward, given what a dry
   run has touched. A second dry run shows that the call is defined. */
enum { CALLS = 48, ROWS = 12, NOISE_PAGES = 6, CHUNK = 64 };
enum Role { COUNT, START, STRIDE, LENGTH, CURSOR, THRESHOLD };
enum Content { NOTHING, KNOB, POINTER, TABLE };

typedef u64 Function(ptr r0, ptr r1, ptr r2, ptr r3, ptr patch, ptr spare,
                     const i64 *knobs);

/* A field of a region, with the knob or the region that it starts out with. */
typedef struct {
  enum Content content;
  int region, offset, size, source;
} Field;

typedef struct {
  Function *function, *dry_function;
  int restricted_regions;
  /* The field that the nest may set to `spare` through `patch`, or -1. */
  int patched_field;
  int alignments[REGIONS];
  enum Role roles[KNOBS];
  const Field *fields;
} Nest;

typedef struct {
  ptr bases[REGIONS], patch, spare;
  const char *fillings[REGIONS];
  i64 knobs[KNOBS], pitch;
} Call;

static char *noise, *saved;
static Function *traced;
static int traces[2];

void ssa_guard_trace(void *function, int guard, int has_passed) {
  traces[has_passed] += function == traced;
}

#define ONE_OF(...)                                                            \
  ((i64[]){__VA_ARGS__}[below(sizeof((i64[]){__VA_ARGS__}) / sizeof(i64))])

static i64 draw_knob(enum Role role) {
  switch (role) {
  case COUNT:
    return below(16) ? ONE_OF(0, 1, 2, 2, 3, 3, 4, 5, 5, 6, 7, 9)
                     : ONE_OF(-1, 17, 33, 130, 258);
  case START:
    return below(5) ? below(3) : ONE_OF(-2, -1, 5, 125, 253);
  case STRIDE:
    return ONE_OF(1, 1, 2, 2, 3, 4, 8, 11, 0, -1, -2, -7);
  case LENGTH:
    return INT32_MAX;
  case CURSOR:
    return below(8) ? below(3) : 252;
  default:
    return ONE_OF(0, 0, 1, 2, 3, 100, 255);
  }
}

/* Its products with small numbers wrap round to small numbers. */
static i64 draw_huge(void) {
  u64 power = (u64)1 << ONE_OF(31, 32, 61, 62, 62, 63, 63);
  return (below(5) ? power : UINT64_MAX / 3) + ONE_OF(0, 0, 0, 1, 1, 2, -1);
}

static ptr draw_invalid(void) { return below(2) ? NULL : arena + page / 2; }

static ptr moved(ptr p, i64 bytes) { return (ptr)((uintptr_t)p + bytes); }

static void draw_call(const Nest *nest, Call *call) {
  for (int i = 0; i < REGIONS; i++) {
    call->bases[i] = object(i) + page / 4;
    call->fillings[i] = noise + below((NOISE_PAGES - 1) * page / 8) * 8;
  }
  for (int i = 0; i < KNOBS; i++)
    call->knobs[i] = draw_knob(nest->roles[i]);
  call->pitch = 8 * ONE_OF(0, 1, 8, 12, -8);
  call->patch = object(REGIONS - 1) + 8;
  call->spare = NULL;
}

static void put(ptr place, int size, u64 value) {
  if (object_of(place, size) < 0)
    return;
  if (size == 1)
    *place = value;
  else if (size == 4)
    *(any_u32 *)place = value;
  else
    *(any_u64 *)place = value;
}

static void lay_out(const Nest *nest, const Call *call) {
  for (int i = 0; i < REGIONS; i++)
    memcpy(object(i), call->fillings[i], page);
  for (const Field *it = nest->fields; it->content; it++) {
    ptr place = moved(call->bases[it->region], it->offset);
    if (it->content == KNOB)
      put(place, it->size, call->knobs[it->source]);
    else
      for (int row = 0; row < (it->content == TABLE ? ROWS : 1); row++)
        put(moved(place, 8 * row), 8,
            (uintptr_t)call->bases[it->source] + row * call->pitch);
  }
}

/* Returns the way out. */
static int run(Function *function, const Call *call) {
  const ptr *bases = call->bases;
  catcher = (uintptr_t)&bases;
  told = 0;
  switch (setjmp(way_out)) {
  case RETURNED:
    tell(function(bases[0], bases[1], bases[2], bases[3], call->patch,
                  call->spare, call->knobs));
    return RETURNED;
  case UNDEFINED:
    return UNDEFINED;
  default:
    return FAILED;
  }
}

static int is_defined(const Nest *nest, const Call *call) {
  memset(&dry, 0, sizeof dry);
  dry.restricted_regions = nest->restricted_regions;
  dry_runs++;
  lay_out(nest, call);
  return run(nest->dry_function, call) != UNDEFINED;
}

/* A region that the dry run has touched, or written, or else -1. */
static int draw_region(int must_be_written, int other) {
  for (int tries = 0; tries < 32; tries++) {
    int i = below(REGIONS);
    if (i != other && dry.uses[i].count &&
        dry.uses[i].is_written >= must_be_written)
      return i;
  }
  return -1;
}

static Span draw_span(int region) {
  const Use *use = &dry.uses[region];
  return (Span[]){use->whole, use->whole, use->first, use->last,
                  use->any}[below(5)];
}

/* Puts what is written through a region on, or just beside, another's bytes. */
static void overlap(const Nest *nest, Call *call) {
  int mover = draw_region(1, -1), target = draw_region(0, mover);
  if (mover < 0 || target < 0)
    return;
  Span own = draw_span(mover), other = draw_span(target);
  i64 unit = nest->alignments[mover], shared = ONE_OF(1, 1, 1, 2, 0) * unit;
  i64 distance =
      ONE_OF(other.start - own.start, other.end - shared - own.start,
             other.start + shared - own.end, other.start + shared - own.end);
  call->bases[mover] = moved(call->bases[mover], distance & -unit);
}

/* Makes what is touched end at an unmapped page, and the rest invalid. */
static void tighten(Call *call) {
  for (int i = 0; i < REGIONS; i++) {
    Span span = dry.uses[i].whole;
    i64 distance =
        below(3) ? object(i) + page - span.end : object(i) - span.start;
    if (!dry.uses[i].count)
      call->bases[i] = below(3) ? draw_invalid() : call->bases[i];
    else if (object_of(moved(call->bases[i], distance), 0) == i)
      call->bases[i] += distance;
  }
}

/* The nest's store through `patch` redirects a pointer, or makes it valid. */
static void aim_patch(const Nest *nest, Call *call) {
  const Field *field = &nest->fields[nest->patched_field];
  call->patch = moved(call->bases[field->region], field->offset);
  call->spare = moved(call->bases[field->source], 8 * below(2));
  if (below(3))
    call->bases[field->source] = draw_invalid();
}

static void make_awkward(const Nest *nest, Call *call) {
  int has_lengths = 0;
  for (int i = 0; i < KNOBS; i++)
    if (nest->roles[i] == LENGTH) {
      has_lengths = 1;
      call->knobs[i] = dry.needs[i] + ONE_OF(0, 0, 0, 0, 0, 1, 9, -1, -1, -3);
    }
  if (!below(has_lengths ? 3 : 8))
    for (int i = 0; i < KNOBS; i++)
      if (!below(nest->roles[i] == STRIDE ? 2 : 6))
        call->knobs[i] = draw_huge();
  if (nest->patched_field >= 0 && !below(3))
    aim_patch(nest, call);
  else if (below(2))
    overlap(nest, call);
  else
    tighten(call);
}

static void protect(int number, int protection) {
  if (mprotect(object(number), page, protection))
    abort();
}

/* Adds to `told` all memory that has changed, and where it is. */
static void tell_memory(void) {
  for (int i = 0; i < REGIONS; i++) {
    ptr now = object(i), old = saved + i * page;
    if (memcmp(now, old, page))
      for (i64 at = 0; at < page; at += CHUNK)
        if (memcmp(now + at, old + at, CHUNK))
          for (i64 word = at; word < at + CHUNK; word += 8)
            tell(*(any_u64 *)(now + word) + i * page + word);
  }
}

/* Some calls get no more rights to each page than the dry run has needed. */
static void call_and_print(const Nest *nest, const Call *call) {
  enum { ALL = PROT_READ | PROT_WRITE };
  int is_strict = !below(3);
  lay_out(nest, call);
  for (int i = 0; i < REGIONS; i++) {
    memcpy(saved + i * page, object(i), page);
    if (is_strict && dry.uses[i].count && dry.protections[i] != ALL)
      protect(i, dry.protections[i]);
  }
  int way = run(nest->function, call);
  for (int i = 0; i < REGIONS; i++)
    if (is_strict && dry.uses[i].count && dry.protections[i] != ALL)
      protect(i, ALL);
  tell_memory();
  printf(" %c%06x", way == RETURNED ? 'r' : 'f', (unsigned)(told >> 40));
}

/* Pointers are data to a nest, so the arena has the same address every time. */
static void set_up(void) {
  page = sysconf(_SC_PAGESIZE);
  i64 size = (2 * REGIONS + 1) * page;
  ptr wanted = (ptr)0x2000000000;
  arena = mmap(wanted, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  shadows = calloc(size, sizeof(Shadow));
  saved = malloc(REGIONS * page);
  noise = calloc(NOISE_PAGES, page);
  if (arena != wanted || !shadows || !saved || !noise)
    abort();
  for (int i = 0; i < REGIONS; i++)
    protect(i, PROT_READ | PROT_WRITE);
  /* The last pages have small words, and then only zeros. */
  for (i64 i = 0; i < (NOISE_PAGES - 1) * page; i++)
    noise[i] = i < (NOISE_PAGES - 2) * page ? below(256) : i % 8 ? 0 : below(4);
}

/* After ssa-guard<trace>, it tells on stderr how each nest's guards went. */
static void test_all(const Nest *nests, int count, u64 seed) {
  random_state = seed;
  set_up();
  for (int i = 0; i < count; i++) {
    const Nest *nest = &nests[i];
    random_state = seed * count + i;
    traced = nest->function;
    traces[0] = traces[1] = 0;
    printf("f%d:", i);
    for (int tries = 0; tries < CALLS; tries++) {
      Call call;
      draw_call(nest, &call);
      if (!is_defined(nest, &call))
        continue;
      make_awkward(nest, &call);
      if (is_defined(nest, &call))
        call_and_print(nest, &call);
    }
    printf("\n");
    if (traces[0] + traces[1])
      fprintf(stderr, "f%d: %d passed, %d failed\n", i, traces[1], traces[0]);
  }
}
