// Text and lists as they cross between C++ and Rust.

#ifndef LIBSSA_FFI_H
#define LIBSSA_FFI_H

#include "llvm/ADT/StringRef.h"

/// Borrowed bytes; `Text` in ffi.rs.
struct SsaText {
  const char *Data;
  size_t Size;

  static SsaText of(llvm::StringRef S) { return {S.data(), S.size()}; }
  llvm::StringRef ref() const { return {Data, Size}; }
};

/// Takes items that one side hands to the other, one at a time; `Sink` in
/// ffi.rs.
template <typename T> struct SsaSink {
  void *State;
  void (*Accept)(void *State, T Item);

  /// It holds for as long as `Take` does.
  template <typename Closure> static SsaSink of(Closure &Take) {
    return {&Take, [](void *C, T Item) { (*static_cast<Closure *>(C))(Item); }};
  }

  void operator()(T Item) const { Accept(State, Item); }
};

#endif
