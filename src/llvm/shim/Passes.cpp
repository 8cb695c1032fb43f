// Presents each row of the table to the pass manager as a pass of its own.

#include "Plugin.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using ssa::registry;

namespace {

/// `MAX_PASSES` in registry.rs.
constexpr size_t MaxPasses = 40;

PreservedAnalyses preservedAfter(SsaChanged Changed) {
  if (Changed == SsaChanged::Nothing)
    return PreservedAnalyses::all();
  if (Changed == SsaChanged::Instructions)
    return PreservedAnalyses::allInSet<CFGAnalyses>();
  return PreservedAnalyses::none();
}

/// One element of a pipeline.
struct Element {
  std::shared_ptr<SsaInstance> Instance;
  std::string Text;
  size_t Index;
  std::shared_ptr<ssa::Session> S;

  static std::optional<Element> parse(StringRef Text,
                                      std::shared_ptr<ssa::Session> S) {
    size_t Index;
    SsaInstance *Instance =
        registry().Parse(SsaText::of(Text), &Index, S->usageErrors());
    if (!Instance)
      return std::nullopt;
    return Element{{Instance, registry().Dispose}, Text.str(), Index, S};
  }

  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) {
    OS << Text;
  }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    if (S->Error)
      return PreservedAnalyses::all();
    return preservedAfter(
        registry().RunOnFunction(Instance.get(), &F, &FAM, S->passErrors()));
  }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) {
    if (S->Error)
      return PreservedAnalyses::all();
    auto &Proxy = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M);
    SsaChanged Changed = registry().RunOnModule(
        Instance.get(), &M, &Proxy.getManager(), S->passErrors());
    PreservedAnalyses Preserved = preservedAfter(Changed);
    if (Changed == SsaChanged::Instructions)
      Preserved.preserve<FunctionAnalysisManagerModuleProxy>();
    return Preserved;
  }
};

/// The pass manager takes a pass's name, and whether it may be skipped, from
/// its type.
template <size_t Row> struct Pass : Element {
  static StringRef name() { return registry().Pass(Row).Name.ref(); }
  static bool isRequired() { return registry().Pass(Row).IsRequired; }
};

template <size_t Row = 0, typename Manager> void add(Manager &PM, Element E) {
  if (E.Index == Row)
    PM.addPass(Pass<Row>{std::move(E)});
  else if constexpr (Row + 1 < MaxPasses)
    add<Row + 1>(PM, std::move(E));
}

FunctionPassManager onFunctions(Element E) {
  FunctionPassManager FPM;
  add(FPM, std::move(E));
  return FPM;
}

using Nested = ArrayRef<PassBuilder::PipelineElement>;

std::string toText(StringRef Name, Nested Inner) {
  if (Inner.empty())
    return Name.str();
  auto Texts = map_range(
      Inner, [](const auto &E) { return toText(E.Name, E.InnerPipeline); });
  return (Name + "(" + join(to_vector(Texts), ",") + ")").str();
}

/// A pipeline that opens with one of our passes is taken for a module pipeline.
/// LLVM accepts most function passes there, but not `loop(...)` and the like,
/// which have to work after `ssa-mem2reg` as they do after `mem2reg`.
bool addFunctionPipeline(PassBuilder &PB, ModulePassManager &MPM,
                         StringRef Name, Nested Inner) {
  FunctionPassManager FPM;
  if (errorToBool(PB.parsePassPipeline(FPM, toText(Name, Inner))))
    return false;
  MPM.addPass(createModuleToFunctionPassAdaptor(std::move(FPM)));
  return true;
}

} // namespace

void ssa::registerPasses(PassBuilder &PB, std::shared_ptr<Session> S) {
  if (auto *Callbacks = PB.getPassInstrumentationCallbacks())
    for (size_t Row = 0; Row < registry().PassCount; ++Row) {
      StringRef Name = registry().Pass(Row).Name.ref();
      Callbacks->addClassToPassName(Name, Name);
    }

  auto Parse = [S](StringRef Text, Nested Inner) {
    auto E = Inner.empty() ? Element::parse(Text, S) : std::nullopt;
    if (E && S->Notice.Listening)
      S->Notice.Requested.insert(registry().Pass(E->Index).Name.ref());
    return E;
  };
  PB.registerPipelineParsingCallback(
      [Parse](StringRef Text, FunctionPassManager &FPM, Nested Inner) {
        auto E = Parse(Text, Inner);
        if (E)
          add(FPM, *E);
        return E.has_value();
      });
  PB.registerPipelineParsingCallback(
      [Parse](StringRef Text, CGSCCPassManager &CGPM, Nested Inner) {
        auto E = Parse(Text, Inner);
        if (E)
          CGPM.addPass(createCGSCCToFunctionPassAdaptor(onFunctions(*E)));
        return E.has_value();
      });
  PB.registerPipelineParsingCallback(
      [Parse, &PB, Ours = static_cast<ModulePassManager *>(nullptr)](
          StringRef Text, ModulePassManager &MPM, Nested Inner) mutable {
        auto E = Parse(Text, Inner);
        if (!E)
          return Ours == &MPM && !MPM.isEmpty() &&
                 addFunctionPipeline(PB, MPM, Text, Inner);
        Ours = &MPM;
        if (registry().Pass(E->Index).RunsOnModules)
          add(MPM, *E);
        else
          MPM.addPass(createModuleToFunctionPassAdaptor(onFunctions(*E)));
        return true;
      });
}
