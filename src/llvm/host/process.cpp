// What the plugin has to know of the process that loads it.

#include "llvm/ADT/StringSet.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Signals.h"

#include "../ffi.h"

#include <dlfcn.h>
#include <list>

using namespace llvm;

// What the process has to keep stands here, where it is freed with the plugin.

/// Made on first use: a static option would be constructed, and crash, in a
/// host of another version before the versions are compared.
static std::list<cl::opt<std::string>> &options() {
  static std::list<cl::opt<std::string>> Options;
  return Options;
}

extern "C" {

/// The file that is mapped at the address, or null.
const char *SsaFileAt(const void *Address) {
  Dl_info Info;
  return dladdr(Address, &Info) ? Info.dli_fname : nullptr;
}

/// Where whoever registered the option keeps its name, or null.
const void *SsaOptionName(SsaText Name) {
  cl::Option *Option = cl::getRegisteredOptions().lookup(Name.ref());
  return Option ? Option->ArgStr.data() : nullptr;
}

void SsaAddOption(SsaText Name, SsaText Help) {
  options().emplace_back(Name.ref(), cl::desc(Help.ref()),
                         cl::value_desc("text"));
}

void SsaOptionValue(SsaText Name, SsaSink<SsaText> Sink) {
  for (auto &Option : options())
    if (Option.ArgStr == Name.ref() && Option.getNumOccurrences())
      Sink(SsaText::of(Option.getValue()));
}

/// Not for two threads at once.
bool SsaIsFirstMention(SsaText Path) {
  static StringSet<> Mentioned;
  return Mentioned.insert(Path.ref()).second;
}

/// The entry point of a plugin that is loaded already, or null.
void *SsaEntryPointOf(const char *File) {
  void *Handle = dlopen(File, RTLD_LAZY | RTLD_NOLOAD);
  return Handle ? dlsym(Handle, "llvmGetPassPluginInfo") : nullptr;
}

/// Hands over the argument, or the words of the response file that it names.
void SsaExpandArgument(const char *Argument, SsaSink<SsaText> Sink) {
  BumpPtrAllocator Allocator;
  SmallVector<const char *> Words{Argument};
  consumeError(cl::ExpansionContext(Allocator, cl::TokenizeGNUCommandLine)
                   .expandResponseFiles(Words));
  for (const char *Word : Words)
    Sink(SsaText::of(Word));
}

void SsaWriteOutput(SsaText Text) { (outs() << Text.ref()).flush(); }

void SsaExit() {
  sys::RunInterruptHandlers(); // Removes unfinished output files.
  std::_Exit(1);
}

void SsaReportFatalError(SsaText Message) {
  report_fatal_error(Message.ref(), /*gen_crash_diag=*/false);
}

} // extern "C"
