/* The start of each generated program: the types, and what nests call. */
#include <setjmp.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#include <unwind.h>

typedef int8_t i8;
typedef uint8_t u8;
typedef int16_t i16;
typedef uint16_t u16;
typedef int32_t i32;
typedef uint32_t u32;
typedef int64_t i64;
typedef uint64_t u64;
typedef char *ptr;

/* These may lie anywhere, and over anything. */
#define DEFINE_LOOSE(T) typedef T any_##T __attribute__((may_alias, aligned(1)))
DEFINE_LOOSE(u8);
DEFINE_LOOSE(u16);
DEFINE_LOOSE(i32);
DEFINE_LOOSE(u32);
DEFINE_LOOSE(i64);
DEFINE_LOOSE(u64);
DEFINE_LOOSE(ptr);

#define OUTLINED __attribute__((noinline))

enum { RETURNED, FAILED, THROWN, UNDEFINED };

static jmp_buf way_out;
/* An address in the frame that has set way_out. */
static uintptr_t catcher;
/* A hash of all that the nest has told the functions below. */
static u64 told;

OUTLINED static void tell(u64 value) {
  told = (told ^ told >> 29 ^ value) * 0x9e3779b97f4a7c15u + 1;
}

OUTLINED _Noreturn void fail(u64 site, u64 trip) {
  tell(site);
  tell(trip);
  longjmp(way_out, FAILED);
}

static _Unwind_Reason_Code stop(int version, _Unwind_Action actions,
                                _Unwind_Exception_Class kind,
                                struct _Unwind_Exception *exception,
                                struct _Unwind_Context *frame, void *unused) {
  if (actions & _UA_END_OF_STACK || _Unwind_GetCFA(frame) > catcher)
    longjmp(way_out, THROWN);
  return _URC_NO_REASON;
}

/* Unlike fail, it runs the cleanups on its way. */
OUTLINED _Noreturn void throw(u64 site, u64 trip) {
  static struct _Unwind_Exception exception;
  tell(site);
  tell(trip);
  _Unwind_ForcedUnwind(&exception, stop, NULL);
  abort();
}

OUTLINED void throw_if(int condition, u64 trip) {
  if (condition)
    throw(0, trip);
}

OUTLINED void clean_up(const int *site) { tell(*site); }
OUTLINED __attribute__((pure)) u8 peek(const char *place) { return *place; }
OUTLINED void poke(char *place) { *place ^= 1; }
