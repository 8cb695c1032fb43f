// The C++ whose IR is unlike C's: unwinding, coroutines, virtual calls, tail
// calls and vectors. It includes no header, so it compiles for every target.
// Prints a line for each part.

extern "C" int printf(const char *, ...);

using Word = unsigned;
using Size = decltype(sizeof 0);

#define OUTLINED __attribute__((noinline))

namespace {

Word checksum;
volatile Word opaque = 7;

OUTLINED Word observe(Word value) {
  return checksum = (checksum ^ value) * 16777619 + (checksum >> 15);
}

void report(const char *part) {
  printf("%s %08x\n", part, checksum);
  checksum = 0;
}

struct Noisy {
  Word id;
  explicit Noisy(Word id) : id(id) { observe(id); }
  ~Noisy() { observe(~id); }
};

struct Shape {
  virtual Word area(Word scale) const = 0;
};
struct Square : Shape {
  Word area(Word scale) const override { return scale * scale; }
};
struct Strip : virtual Shape {
  Word length = 3;
  Word area(Word scale) const override { return scale * length; }
};

OUTLINED Word collatz(Word value, Word steps) {
  if (value <= 1)
    return steps;
  value = value % 2 ? 3 * value + 1 : value / 2;
#if defined(__wasm__) || defined(__powerpc__) || defined(__s390x__)
  return collatz(value, steps + 1);
#else
  [[clang::musttail]] return collatz(value, steps + 1);
#endif
}

void calls() {
  Square square;
  Strip strip;
  const Shape *shapes[] = {&square, &strip};
  Word (Shape::*method)(Word) const = &Shape::area;
  for (Word i = 1; i < opaque * 3; ++i) {
    static bool odd;
    Noisy local(i);
    odd = !odd;
    observe((shapes[i % 2]->*method)(collatz(i, odd)));
  }
}

// A cycle with two entries, and a switch that falls through.
void tangles() {
  Word a = opaque, b = 1, fuel = 40;
  if (a % 2)
    goto second;
first:
  switch (a % 5) {
  case 0:
    b += a;
    [[fallthrough]];
  case 2:
    a = observe(b) >> 8;
    break;
  case 3:
    b ^= 9;
  }
second:
  Word old = a;
  a = b + 1;
  b = old;
  if (--fuel)
    goto first;
  observe(a - b);
}

using Floats = float __attribute__((ext_vector_type(4)));
using Ints = int __attribute__((ext_vector_type(4)));
using Bytes = unsigned char __attribute__((ext_vector_type(16)));

OUTLINED void differences(float *out, const float *in, Word count) {
  for (Word i = 0; i + 1 < count; ++i)
    out[i] = 1 / in[i + 1ul] - 1 / in[i];
}

OUTLINED void recurrence(Word *values, Size count) {
  for (Size i = 2; i < count; ++i)
    values[i] = values[i - 1] * 3 + values[i - 2];
}

void numbers() {
  float in[37], out[37];
  Word words[29] = {opaque, 1};
  for (Word i = 0; i < 37; ++i)
    in[i] = float(i + opaque);
  differences(out, in, opaque + 30);
  differences(in + 1, in, opaque);
  differences(out + 36, in + 36, opaque - 6);
  recurrence(words, opaque + 22);

  Floats sum = 0;
  Ints best = 0;
  for (Word i = 0; i < opaque * 4; ++i) {
    sum.x += out[i] * 4096;
    if (words[i] & 4)
      sum.yz = sum.xy;
    Ints next = {int(words[i] >> 9), int(i), best.x, 5};
    best = next > best ? next : best >> 1;
    observe(__builtin_bit_cast(Bytes, best)[i % 16]);
  }
  observe(int(sum.x + sum.z) + best.y + best.z);
}

#ifdef __cpp_exceptions
struct Error {
  Word code;
};

OUTLINED Word may_throw(Word value) {
  if (value % 5 == 0)
    throw Error{value};
  if (value % 7 == 0)
    throw value;
  return observe(value) >> 20;
}

// Variables change between the calls, so each kind of pad gets phis.
void exceptions() {
  Word a = opaque, b = 2;
  for (Word i = 1; i < 60; ++i) {
    try {
      Noisy outer(a);
      try {
        a += may_throw(i);
        Noisy inner(b);
        b ^= may_throw(i + 1);
        if (b % 3 == 0)
          continue;
        a = may_throw(i + 3) + b;
      } catch (const Error &error) {
        for (Word k = 0; k < error.code % 4; ++k)
          b += may_throw(a + k);
        if (a % 2)
          throw;
      }
      b = may_throw(a + b);
    } catch (Word code) {
      a -= code + b;
    } catch (...) {
      b += a;
    }
  }
  observe(a + b);
}
#endif

#ifdef _WIN32
OUTLINED Word structured_exceptions(Word count) {
  Word sum = 0;
  for (Word i = 0; i < count; ++i) {
    __try {
      __try {
        sum += observe(i);
        if (sum % 3)
          __leave;
        sum ^= observe(sum);
      } __finally {
        sum += i;
      }
    } __except (observe(sum) % 2) {
      sum *= 3;
    }
  }
  return sum;
}
#endif

} // namespace

#ifdef __cpp_impl_coroutine
namespace std {
template <class Result, class...> struct coroutine_traits : Result {};

template <class Promise = void> struct coroutine_handle {
  void *frame;
  static coroutine_handle from_address(void *frame) noexcept { return {frame}; }
  void *address() const noexcept { return frame; }
};
} // namespace std

namespace {

struct Suspend {
  bool await_ready() noexcept { return false; }
  void await_suspend(auto handle) noexcept { current = handle.frame; }
  void await_resume() noexcept {}
  static inline void *current;
};

// Frees the frame before the coroutine is back with its caller.
struct Vanish : Suspend {
  bool stays;
  void await_suspend(auto handle) noexcept {
    current = stays ? handle.frame : nullptr;
    if (!stays)
      __builtin_coro_destroy(handle.frame);
  }
};

struct Generator {
  struct promise_type {
    Generator get_return_object() { return {}; }
    Suspend initial_suspend() { return {}; }
    Suspend final_suspend() noexcept { return {}; }
    Suspend yield_value(Word value) { return observe(value), Suspend{}; }
    void return_void() {}
    void unhandled_exception() { observe(404); }
  };
};

Generator sequence(Word count) {
  Noisy alive(count);
  Word a = 1, b = 1, history[4] = {};
  Ints lanes = 1;
  for (Word i = 0; i < count; ++i) {
    try {
      if (a % 2)
        co_yield may_throw(a + i);
    } catch (const Error &) {
      ++b;
    }
    co_await Vanish{{}, count != 6 || i < 2};
    history[i % 4] = a;
    a = b;
    b += history[i % 4];
    lanes.x += i;
    co_yield history[(i + 1) % 4] + lanes.x;
  }
}

// Some finish, some throw, and some are destroyed halfway.
void coroutines() {
  for (Word count = 0; count < opaque * 2; ++count) {
    sequence(count);
    void *frame = Suspend::current;
    for (Word i = 0; i < 15 && Suspend::current && !__builtin_coro_done(frame);
         ++i)
      __builtin_coro_resume(frame);
    if (Suspend::current)
      __builtin_coro_destroy(frame);
  }
}

} // namespace
#endif

int main() {
  calls();
  report("calls");
  tangles();
  report("tangles");
  numbers();
  report("numbers");
#ifdef __cpp_exceptions
  exceptions();
  report("exceptions");
#endif
#ifdef _WIN32
  observe(structured_exceptions(opaque));
  report("structured exceptions");
#endif
#ifdef __cpp_impl_coroutine
  coroutines();
  report("coroutines");
#endif
}
