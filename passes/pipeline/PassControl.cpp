#include "passes/pipeline/PassControl.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/IR/PassInstrumentation.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace ptxforge {

namespace {

struct NamedPass {
  llvm::StringLiteral Name;
  /// What LLVM's pass manager calls it.
  llvm::StringLiteral Class;
};

struct BisectionGate final : OptPassGate {
  explicit BisectionGate(PassControl &Control) : Control(Control) {}
  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef Pass, StringRef Unit) const override {
    // LLVM says: function (NAME)
    StringRef Function = Unit.split("function (").second.rsplit(')').first;
    return Control.admits(("the backend's " + Pass).str(), Function);
  }
  PassControl &Control;
};

} // namespace

static constexpr NamedPass AllPasses[] = {
#define MODULE_PASS(NAME, FUNCTION) {NAME, NAME},
#define PTX_WORKAROUND(NAME, FUNCTION, FIXED_IN) {NAME, NAME},
#define PART_PASS MODULE_PASS
#define FUNCTION_PASS MODULE_PASS
#define LLVM_PASS(NAME, CLASS) {NAME, #CLASS},
#include "passes/Passes.def"
};

std::vector<StringRef> passNames() {
  std::vector<StringRef> Names;
  for (const NamedPass &Pass : AllPasses)
    Names.push_back(Pass.Name);
  sort(Names);
  return Names;
}

/// Empty for what only runs other passes, or prepares loops for them.
static StringRef nameOfClass(StringRef Class) {
  const NamedPass *Found =
      find_if(AllPasses, [&](const NamedPass &P) { return P.Class == Class; });
  return Found == std::end(AllPasses) ? "" : StringRef(Found->Name);
}

/// The functions that a pass is given; none if it is given the module.
static SmallVector<const Function *, 1> functionsOf(const Any &Unit) {
  if (const auto *const *F = any_cast<const Function *>(&Unit))
    return {*F};
  if (const auto *const *L = any_cast<const Loop *>(&Unit))
    return {(*L)->getHeader()->getParent()};
  SmallVector<const Function *, 1> Cycle;
  if (const auto *const *Calls = any_cast<const LazyCallGraph::SCC *>(&Unit))
    for (const LazyCallGraph::Node &Node : **Calls)
      Cycle.push_back(&Node.getFunction());
  return Cycle;
}

PassControl::PassControl(const PassOptions &Options, Diagnostics &Diag)
    : Options(Options), Diag(Diag),
      BackendGate(std::make_unique<BisectionGate>(*this)) {}

PassControl::~PassControl() = default;

bool PassControl::isDisabled(StringRef Pass) const {
  return is_contained(Options.DisabledPasses, Pass);
}

bool PassControl::admits(StringRef Pass, StringRef Unit) {
  if (isDisabled(Pass))
    return false;
  if (!isBisecting())
    return true;
  bool Admitted = ++Runs <= *Options.BisectLimit;
  Diag.forward((Diag.program() + (Admitted ? ": running " : ": skipping ") +
                Twine(Runs) + ": " + Pass + " on " +
                (Unit.empty() ? "the module" : displayName(Unit)) + "\n")
                   .str());
  return Admitted;
}

[[noreturn]] static void reportInvalid(StringRef Pass, StringRef Faults) {
  reportFatalInternalError("the pass " + Pass +
                           " left invalid IR: " + Faults.split('\n').first);
}

void PassControl::verifyAfter(StringRef Pass, const Module &M) const {
  std::string Faults;
  raw_string_ostream OS(Faults);
  if (Options.VerifyEach && verifyModule(M, &OS))
    reportInvalid(Pass, Faults);
}

void PassControl::verifyAfter(StringRef Pass, const Function &F) const {
  std::string Faults;
  raw_string_ostream OS(Faults);
  if (Options.VerifyEach && !F.isDeclaration() && verifyFunction(F, &OS))
    reportInvalid(Pass, Faults);
}

static void traceTimes(PassInstrumentationCallbacks &Callbacks) {
  Callbacks.registerBeforeNonSkippedPassCallback([](StringRef Class,
                                                    const Any &Unit) {
    auto Functions = functionsOf(Unit);
    if (StringRef Name = nameOfClass(Class); !Name.empty())
      timeTraceProfilerBegin(Name,
                             Functions.empty() ? "" : Functions[0]->getName());
  });
  auto End = [](StringRef Class, const auto &...) {
    if (!nameOfClass(Class).empty())
      timeTraceProfilerEnd();
  };
  Callbacks.registerAfterPassCallback(End);
  Callbacks.registerAfterPassInvalidatedCallback(End);
}

void PassControl::govern(PassInstrumentationCallbacks &Callbacks) {
  if (timeTraceProfilerEnabled())
    traceTimes(Callbacks);
  if (isBisecting() || !Options.DisabledPasses.empty())
    Callbacks.registerShouldRunOptionalPassCallback(
        [this](StringRef Class, const Any &Unit) {
          StringRef Name = nameOfClass(Class);
          auto Functions = functionsOf(Unit);
          return Name.empty() ||
                 admits(Name, Functions.empty() ? "" : Functions[0]->getName());
        });
  if (Options.VerifyEach)
    Callbacks.registerAfterPassCallback(
        [this](StringRef Class, const Any &Unit, const PreservedAnalyses &) {
          StringRef Name = nameOfClass(Class);
          if (Name.empty())
            return;
          if (const auto *const *M = any_cast<const Module *>(&Unit))
            verifyAfter(Name, **M);
          for (const Function *F : functionsOf(Unit))
            verifyAfter(Name, *F);
        });
}

void PassControl::govern(LLVMContext &Context) {
  if (isBisecting())
    Context.setOptPassGate(*BackendGate);
}

} // namespace ptxforge
