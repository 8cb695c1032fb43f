// Values as they are written in `.ll` files.

#include "llvm/IR/ModuleSlotTracker.h"
#include "llvm/IR/Value.h"
#include "llvm/Support/raw_ostream.h"

#include "../ffi.h"

using namespace llvm;

extern "C" {

ModuleSlotTracker *SsaNumberGlobals(Module *M) {
  return new ModuleSlotTracker(M, /*ShouldInitializeAllMetadata=*/false);
}

void SsaDisposeGlobalNumbers(ModuleSlotTracker *Numbers) { delete Numbers; }

void SsaPrintOperand(Value *V, ModuleSlotTracker *Numbers,
                     SsaSink<SsaText> Sink) {
  std::string Text;
  raw_string_ostream OS(Text);
  if (Numbers)
    V->printAsOperand(OS, /*PrintType=*/false, *Numbers);
  else
    V->printAsOperand(OS, /*PrintType=*/false);
  Sink(SsaText::of(Text));
}

} // extern "C"
