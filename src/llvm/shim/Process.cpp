// What the plugin has to know of the process that loads it.

#include "Plugin.h"

#include "llvm/Support/CommandLine.h"

#include <dlfcn.h>

using namespace llvm;

extern "C" {

/// The file that is mapped at the address, or null.
const char *SsaFileAt(const void *Address) {
  Dl_info Info;
  return dladdr(Address, &Info) ? Info.dli_fname : nullptr;
}

/// Where whoever registered the option keeps its name, or null.
const void *SsaOptionName(const char *Name) {
  cl::Option *Option = cl::getRegisteredOptions().lookup(Name);
  return Option ? Option->ArgStr.data() : nullptr;
}

/// The entry point of a plugin that is loaded already, or null.
void *SsaEntryPointOf(const char *File) {
  void *Handle = dlopen(File, RTLD_LAZY | RTLD_NOLOAD);
  return Handle ? dlsym(Handle, "llvmGetPassPluginInfo") : nullptr;
}

/// Hands over the argument, or the words of the response file that it names.
void SsaExpandArgument(const char *Argument, void *State,
                       void (*Accept)(void *State, const char *Word)) {
  BumpPtrAllocator Allocator;
  SmallVector<const char *> Words{Argument};
  consumeError(cl::ExpansionContext(Allocator, cl::TokenizeGNUCommandLine)
                   .expandResponseFiles(Words));
  for (const char *Word : Words)
    Accept(State, Word);
}

void SsaFail(const char *Message) { ssa::Session().fail(Message); }

} // extern "C"
