/* Calls each kernel, and prints a hash of all that it and the other thread have
   seen. A fault in a kernel is printed too. */
enum Setting { PLAIN, SHARED, FREED };
enum { GATE_BYTES = 2 * MAX_TRIPS * PAGE, ROOM = 8 * MAX_TRIPS };

typedef void Kernel(State *s, u8 *out, const u8 *marks, const double *in,
                    double *results, long n);

State shared;
u64 rows[ROW_WORDS];
ptr first_gate;

static State *object;
static enum Setting setting;
static u64 random_state, hash;
static sigjmp_buf way_out;

static u64 next_random(void) {
  random_state = random_state * 6364136223846793005u + 1442695040888963407u;
  return random_state >> 33;
}

static void mix(const void *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    hash = (hash ^ ((const u8 *)bytes)[i]) * 0x100000001b3u;
}

static void protect(void *start, size_t size, int protection) {
  if (mprotect(start, size, protection))
    abort();
}

static void unmap(State *state) { protect(state, PAGE, PROT_NONE); }
void (*volatile dispose)(State *) = unmap;

static void scramble(State *state) {
  state->gain = next_random() | 1, state->bias = next_random();
  state->mask = next_random() | 0xff, state->count += 100;
  for (int i = 0; i < MAX_TRIPS + 2; i++)
    state->window[i] = next_random();
}

/* The other thread frees the object, or has its turn with the shared state. */
static void on_fault(int signal, siginfo_t *info, void *context) {
  size_t offset = (ptr)info->si_addr - first_gate;
  if (offset >= GATE_BYTES)
    siglongjmp(way_out, 1);
  protect(first_gate + offset / PAGE * PAGE, PAGE, PROT_READ | PROT_WRITE);
  if (setting == FREED) {
    unmap(object);
  } else {
    mix(&shared, sizeof shared);
    scramble(&shared);
  }
}

static void *map(size_t size) {
  void *start = mmap(NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED)
    abort();
  return start;
}

static void set_up(u64 seed) {
  random_state = seed;
  first_gate = map(GATE_BYTES);
  object = map(PAGE);
  struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
  sigaction(SIGSEGV, &action, NULL);
}

OUTLINED static void call(Kernel *kernel, long n, int is_marked) {
  static u8 out[ROOM], marks[ROOM];
  static double in[ROOM], results[ROOM];
  protect(first_gate, GATE_BYTES, PROT_NONE);
  protect(object, PAGE, PROT_READ | PROT_WRITE);
  *object = shared = (State){
      .limit = MAX_TRIPS, .stride = 1 + is_marked, .scale = is_marked * 1.7};
  scramble(object), scramble(&shared);
  for (int i = 0; i < ROOM; i++) {
    out[i] = results[i] = 0;
    marks[i] = is_marked ? 1 + next_random() % 3 : 0;
    in[i] = (double)(next_random() % 9) / 5 - 0.4;
  }
  for (int i = 0; i < ROW_WORDS; i++)
    rows[i] = i;
  if (sigsetjmp(way_out, 1)) {
    printf(" fault");
    return;
  }
  hash = errno = 0;
  kernel(setting == SHARED ? &shared : object, out, marks, in, results, n);
  int error = errno;
  protect(object, PAGE, PROT_READ);
  mix(&error, sizeof error), mix(out, sizeof out), mix(results, sizeof results);
  mix(&shared, sizeof shared), mix(object, sizeof *object);
  printf(" %08x", (unsigned)(hash >> 32));
}

/* Each call has a line, since LLVM is right for only some numbers of trips. */
OUTLINED static void test(const char *name, Kernel *kernel, enum Setting own) {
  static const long trips[] = {1, 3, 11, MAX_TRIPS};
  u64 seed = next_random();
  setting = own;
  for (int i = 0; i < 8; i++) {
    random_state = seed + i;
    printf("%s(%ld):", name, trips[i / 2]);
    call(kernel, trips[i / 2], i % 2);
    printf("\n");
  }
  random_state = seed;
}

#define TEST(kernel, setting) test(#kernel, kernel, setting)
