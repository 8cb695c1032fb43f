// Counters that a program keeps in a mapped file.

#include "llvm/IR/StructuralHash.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include "../ffi.h"
#include "syscall.h"

using namespace llvm;

extern "C" void SsaAdmitCalls(Function *Caller, Function *Callee);

namespace {

// As Linux numbers them.
constexpr int64_t WorkingFolder = -100, OpenToCreate = 0102, ReadAndWrite = 3,
                  MapShared = 1;

GlobalVariable *addZeroedGlobal(Module &M, Type *Ty) {
  auto *Global =
      new GlobalVariable(M, Ty, /*isConstant=*/false, Function::PrivateLinkage,
                         Constant::getNullValue(Ty), "ssa.counters");
  Global->setAlignment(Align(8));
  return Global;
}

Value *loadMapping(IRBuilder<> &B, GlobalVariable *Counters) {
  LoadInst *Mapping = B.CreateAlignedLoad(B.getPtrTy(), Counters, Align(8));
  Mapping->setAtomic(AtomicOrdering::Monotonic);
  return Mapping;
}

} // namespace

extern "C" {

bool SsaCanCount(Module *M) { return ssa::hasSyscalls(*M); }

uint64_t SsaStructuralHash(Function *F) {
  return StructuralHash(*F, /*DetailedHash=*/true);
}

/// A pointer that is null until the file is mapped.
GlobalVariable *SsaAddCounters(Module *M) {
  return addZeroedGlobal(*M, PointerType::getUnqual(M->getContext()));
}

void SsaBuildMapping(Instruction *Before, GlobalVariable *Counters,
                     unsigned Count, SsaText Folder, SsaText File,
                     SsaText Warning) {
  SsaAdmitCalls(Before->getFunction(), nullptr);
  IRBuilder<> B(Before);
  Value *IsFirst = B.CreateIsNull(loadMapping(B, Counters));
  Instruction *End = SplitBlockAndInsertIfThen(IsFirst, Before, false);
  B.SetInsertPoint(End);

  using ssa::buildSyscall;
  Value *Here = B.getInt64(WorkingFolder), *Size = B.getInt64(8 * Count),
        *Zero = B.getInt64(0);
  buildSyscall(B, ssa::Mkdirat,
               {Here, B.CreateGlobalString(Folder.ref()), B.getInt64(0777)});
  Value *Descriptor =
      buildSyscall(B, ssa::Openat,
                   {Here, B.CreateGlobalString(File.ref()),
                    B.getInt64(OpenToCreate), B.getInt64(0666)});
  Value *Error = buildSyscall(B, ssa::Ftruncate, {Descriptor, Size});
  Value *Address = buildSyscall(B, ssa::Mmap,
                                {Zero, Size, B.getInt64(ReadAndWrite),
                                 B.getInt64(MapShared), Descriptor, Zero});
  buildSyscall(B, ssa::Close, Descriptor);

  Value *HasFailed = B.CreateICmpSLT(B.CreateOr(Error, Address), Zero);
  Value *Spare = addZeroedGlobal(*Before->getModule(),
                                 ArrayType::get(B.getInt64Ty(), Count));
  Value *Mapping = B.CreateIntToPtr(Address, B.getPtrTy());
  B.CreateAlignedStore(B.CreateSelect(HasFailed, Spare, Mapping), Counters,
                       Align(8))
      ->setAtomic(AtomicOrdering::Monotonic);
  B.SetInsertPoint(SplitBlockAndInsertIfThen(HasFailed, End, false));
  ssa::buildErrorMessage(B, Warning.ref());
}

void SsaBuildCount(Instruction *Before, GlobalVariable *Counters,
                   unsigned Index, Value *Amount) {
  IRBuilder<> B(Before);
  Value *Counter =
      B.CreateConstGEP1_32(B.getInt64Ty(), loadMapping(B, Counters), Index);
  B.CreateAtomicRMW(AtomicRMWInst::Add, Counter, Amount, Align(8),
                    AtomicOrdering::Monotonic);
}

} // extern "C"
