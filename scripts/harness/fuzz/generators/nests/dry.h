/* What the words of a nest mean in its dry run, which finds out what it
   touches, and leaves before it would do anything undefined. */
#pragma clang optimize off

enum { REGIONS = 8, KNOBS = 10, MAX_TRIPS = 400, POINTER_TAG = 16 };

typedef struct {
  ptr start, end;
} Span;

/* What was accessed through a region: all of it, and three single accesses. */
typedef struct {
  int count, is_written;
  Span whole, first, last, any;
} Use;

/* How a byte was accessed in one run. Regions and types are sets of bits. */
typedef struct {
  u32 run;
  u8 regions, types, is_written;
} Shadow;

/* Each odd page of the arena is an object, and the others cannot be touched. */
static ptr arena;
static i64 page;
static Shadow *shadows;
static u32 dry_runs;
static u64 random_state;

static struct {
  int trips, restricted_regions, protections[REGIONS];
  Use uses[REGIONS];
  /* One more than the greatest index that was checked against each knob. */
  i64 needs[KNOBS];
} dry;

static u64 below(u64 limit) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  return (random_state >> 33) % limit;
}

static ptr object(int number) { return arena + (2 * number + 1) * page; }

/* The object that holds some bytes, or -1. */
static int object_of(ptr p, u64 size) {
  u64 offset = (uintptr_t)p - (uintptr_t)object(0), number = offset / page / 2;
  int fits = size <= page && offset % (2 * page) + size <= page;
  return number < REGIONS && fits ? number : -1;
}

static void require(int is_defined) {
  if (!is_defined)
    longjmp(way_out, UNDEFINED);
}

static i64 dry_compute(char operation, i64 a, i64 b, int size) {
  i64 result;
  require(!(operation == '+'   ? __builtin_add_overflow(a, b, &result)
            : operation == '-' ? __builtin_sub_overflow(a, b, &result)
                               : __builtin_mul_overflow(a, b, &result)));
  require(size == 8 || result == (i32)result);
  return result;
}

static u64 dry_places(u64 places, int size) {
  require(places < 8 * size);
  return places;
}

static ptr dry_at(ptr p, i64 index, int is_unsigned, int size) {
  if (!index)
    return p;
  require(index <= page && index >= (is_unsigned ? 0 : -page));
  ptr result = (ptr)((uintptr_t)p + index * size);
  require(object_of(p, 0) >= 0 && object_of(p, 0) == object_of(result, 0));
  return result;
}

static void note_use(Use *use, Span span, int writes) {
  if (!use->count++)
    use->whole = use->first = span;
  if (span.start < use->whole.start)
    use->whole.start = span.start;
  if (span.end > use->whole.end)
    use->whole.end = span.end;
  if (!below(use->count))
    use->any = span;
  use->last = span;
  use->is_written |= writes;
}

/* A tag of zero goes with any type and any alignment. */
static ptr dry_access(int region, ptr p, u64 size, int tag, int writes) {
  int number = object_of(p, size);
  require(number >= 0 && (!tag || (uintptr_t)p % size == 0));
  for (Shadow *it = shadows + (p - arena), *end = it + size; it < end; it++) {
    if (it->run != dry_runs)
      *it = (Shadow){dry_runs};
    it->regions |= 1 << region;
    it->types |= tag;
    if (it->is_written |= writes) {
      int is_shared = it->regions & (it->regions - 1);
      require(!(it->types & (it->types - 1)));
      require(!(is_shared && it->regions & dry.restricted_regions));
    }
  }
  if (size) {
    dry.protections[number] |= PROT_READ | (writes ? PROT_WRITE : 0);
    note_use(&dry.uses[region], (Span){p, p + size}, writes);
  }
  return p;
}

static void dry_copy(ptr to, ptr from, u64 size) {
  require(to + size <= from || from + size <= to);
  memcpy(to, from, size);
}

static i64 dry_checked(int knob, i64 index) {
  if (index >= dry.needs[knob] && index < INT32_MAX)
    dry.needs[knob] = index + 1;
  return index;
}

#undef NEST
#undef TRIP
#undef ADD
#undef SUB
#undef MUL
#undef PLACES
#undef AT
#undef LOAD
#undef STORE
#undef BYTES
#undef COPY
#undef CHECKED

#define TAG(T)                                                                 \
  (_Alignof(T) == 1 ? 0 : _Generic((T)0, ptr: POINTER_TAG, default: sizeof(T)))
#define PLACE(T, region, p, writes)                                            \
  (*(T *)dry_access(region, p, sizeof(T), TAG(T), writes))

#define NEST(name) u64 dry_##name
#define TRIP require(++dry.trips <= MAX_TRIPS);
#define ADD(T, a, b) ((T)dry_compute('+', (T)(a), (T)(b), sizeof(T)))
#define SUB(T, a, b) ((T)dry_compute('-', (T)(a), (T)(b), sizeof(T)))
#define MUL(T, a, b) ((T)dry_compute('*', (T)(a), (T)(b), sizeof(T)))
#define PLACES(T, n) dry_places(n, sizeof(T))
#define AT(T, p, i) dry_at(p, i, _Generic((i), u64: 1, default: 0), sizeof(T))
#define LOAD(T, region, p) PLACE(T, region, p, 0)
#define STORE(T, region, p, value) (PLACE(T, region, p, 1) = (value))
#define BYTES(region, p, size, writes) dry_access(region, p, size, 0, writes)
#define COPY dry_copy
#define CHECKED(knob, index) ((__typeof__(index))dry_checked(knob, index))
/* The pointer is checked, so the compiler is not to rely on it. */
#define restrict
