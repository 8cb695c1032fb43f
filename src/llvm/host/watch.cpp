// Tells Rust when other passes replace or delete values.

#include "llvm/IR/ValueHandle.h"

#include "../ffi.h"

#include <deque>

using namespace llvm;

/// `Event` in watch.rs. Without a replacement the value is being deleted.
struct SsaEvent {
  Value *Subject;
  Value *Replacement;
};

struct SsaWatcher {
  struct Handle final : CallbackVH {
    SsaWatcher *Owner;

    Handle(Value *V, SsaWatcher *Owner) : CallbackVH(V), Owner(Owner) {}

    void deleted() override {
      Owner->Sink({getValPtr(), nullptr});
      setValPtr(nullptr);
    }

    void allUsesReplacedWith(Value *New) override {
      Owner->Sink({getValPtr(), New});
    }
  };

  SsaSink<SsaEvent> Sink;
  std::deque<Handle> Handles;
};

extern "C" {

SsaWatcher *SsaNewWatcher(SsaSink<SsaEvent> Sink) {
  return new SsaWatcher{Sink, {}};
}

void SsaWatch(SsaWatcher *Watcher, Value *V) {
  Watcher->Handles.emplace_back(V, Watcher);
}

void SsaDisposeWatcher(SsaWatcher *Watcher) { delete Watcher; }

} // extern "C"
