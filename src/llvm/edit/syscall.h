// System calls of Linux, for code that must need no library and leave `errno`.

#ifndef LIBSSA_EDIT_SYSCALL_H
#define LIBSSA_EDIT_SYSCALL_H

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

namespace ssa {

/// Its numbers on x86-64 and on AArch64.
struct Syscall {
  unsigned X86, Arm;
};

constexpr Syscall Write{1, 64}, Close{3, 57}, Mmap{9, 222}, Ftruncate{77, 46},
    Openat{257, 56}, Mkdirat{258, 34};

inline bool hasSyscalls(const llvm::Module &M) {
  llvm::Triple T(M.getTargetTriple());
  return T.isOSLinux() && M.getDataLayout().getPointerSize() == 8 &&
         (T.getArch() == llvm::Triple::x86_64 || T.isAArch64());
}

/// Each argument has 64 bits. The result is negative on an error.
inline llvm::Value *buildSyscall(llvm::IRBuilder<> &B, Syscall Which,
                                 llvm::ArrayRef<llvm::Value *> Arguments) {
  using namespace llvm;
  bool IsX86 =
      Triple(B.GetInsertBlock()->getModule()->getTargetTriple()).isX86();
  const char *X86[] = {",{di}", ",{si}", ",{dx}", ",{r10}", ",{r8}", ",{r9}"};
  std::string Registers = IsX86 ? "={ax},{ax}" : "={x0},{x8}";
  SmallVector<Value *> Operands = {B.getInt64(IsX86 ? Which.X86 : Which.Arm)};
  SmallVector<Type *> Types = {B.getInt64Ty()};
  for (auto [Index, Argument] : enumerate(Arguments)) {
    Registers += IsX86 ? X86[Index] : ",{x" + std::to_string(Index) + "}";
    Operands.push_back(Argument);
    Types.push_back(Argument->getType());
  }
  Registers += IsX86 ? ",~{rcx},~{r11},~{memory},~{flags}" : ",~{memory},~{cc}";
  CallInst *Call = B.CreateCall(
      InlineAsm::get(FunctionType::get(B.getInt64Ty(), Types, false),
                     IsX86 ? "syscall" : "svc #0", Registers,
                     /*hasSideEffects=*/true),
      Operands);
  Call->setDoesNotThrow();
  return Call;
}

inline void buildErrorMessage(llvm::IRBuilder<> &B, llvm::StringRef Text) {
  buildSyscall(B, Write,
               {B.getInt64(2), B.CreateGlobalString(Text, "ssa.message"),
                B.getInt64(Text.size())});
}

} // namespace ssa

#endif
