// Presents a session's passes to the pass manager.

#include "session.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace {

/// One element of a pipeline.
struct Element {
  ssa::Session S;
  std::string Text;
  SsaTraits Traits;
  std::shared_ptr<SsaElement> State;

  static std::optional<Element> parse(const ssa::Session &S, StringRef Text) {
    SsaTraits Traits;
    SsaElement *State = S(&SsaCallbacks::Parse, SsaText::of(Text), &Traits);
    if (!State)
      return std::nullopt;
    return Element{S, Text.str(), Traits, {State, S.Rust->Dispose}};
  }

  PreservedAnalyses run(SsaRun Run) const {
    SsaChanged Changed = S(&SsaCallbacks::Run, State.get(), Run);
    if (Changed == SsaChanged::Nothing)
      return PreservedAnalyses::all();
    if (Changed == SsaChanged::ControlFlow)
      return PreservedAnalyses::none();
    auto Preserved = PreservedAnalyses::allInSet<CFGAnalyses>();
    if (Run.MAM)
      Preserved.preserve<FunctionAnalysisManagerModuleProxy>();
    return Preserved;
  }

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) const {
    return run({F.getParent(), &F, &FAM, nullptr});
  }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &MAM) const {
    auto &Proxy = MAM.getResult<FunctionAnalysisManagerModuleProxy>(M);
    return run({&M, nullptr, &Proxy.getManager(), &MAM});
  }
};

/// A pipeline of one element. `addPass` would take a pass's name from its type,
/// but it moves the passes of another pipeline over as they are.
template <typename Unit> class Single : PassManager<Unit> {
  struct Pass final : detail::PassConcept<Unit, AnalysisManager<Unit>> {
    Element E;

    explicit Pass(Element E) : E(std::move(E)) {}
    PreservedAnalyses run(Unit &IR, AnalysisManager<Unit> &AM) override {
      return E.run(IR, AM);
    }
    void printPipeline(raw_ostream &OS,
                       function_ref<StringRef(StringRef)>) override {
      OS << E.Text;
    }
    StringRef name() const override { return E.Traits.Name.ref(); }
    bool isRequired() const override { return E.Traits.IsRequired; }
  };

public:
  static PassManager<Unit> of(Element E) {
    Single PM;
    PM.Passes.push_back(std::make_unique<Pass>(std::move(E)));
    return std::move(static_cast<PassManager<Unit> &>(PM));
  }
};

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

void ssa::registerPasses(PassBuilder &PB, const Session &S) {
  if (auto *Callbacks = PB.getPassInstrumentationCallbacks()) {
    auto Add = [&](SsaText Name) {
      Callbacks->addClassToPassName(Name.ref(), Name.ref());
    };
    S(&SsaCallbacks::Names, SsaSink<SsaText>::of(Add));
  }

  auto ParseOnFunctions = [S](StringRef Text, Nested Inner) {
    auto E = Inner.empty() ? Element::parse(S, Text) : std::nullopt;
    return E && E->Traits.Level != SsaLevel::Module ? E : std::nullopt;
  };
  PB.registerPipelineParsingCallback(
      [=](StringRef Text, FunctionPassManager &FPM, Nested Inner) {
        auto E = ParseOnFunctions(Text, Inner);
        if (E)
          FPM.addPass(Single<Function>::of(*E));
        return E.has_value();
      });
  PB.registerPipelineParsingCallback([=](StringRef Text, CGSCCPassManager &CGPM,
                                         Nested Inner) {
    auto E = ParseOnFunctions(Text, Inner);
    if (E)
      CGPM.addPass(createCGSCCToFunctionPassAdaptor(Single<Function>::of(*E)));
    return E.has_value();
  });
  PB.registerPipelineParsingCallback(
      [S, &PB, Ours = static_cast<ModulePassManager *>(nullptr)](
          StringRef Text, ModulePassManager &MPM, Nested Inner) mutable {
        auto E = Inner.empty() ? Element::parse(S, Text) : std::nullopt;
        if (!E)
          return Ours == &MPM && !MPM.isEmpty() &&
                 addFunctionPipeline(PB, MPM, Text, Inner);
        Ours = &MPM;
        if (E->Traits.Level == SsaLevel::Function)
          MPM.addPass(
              createModuleToFunctionPassAdaptor(Single<Function>::of(*E)));
        else
          MPM.addPass(Single<Module>::of(*E));
        return true;
      });
}
