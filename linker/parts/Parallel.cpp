// An LLVMContext serves one thread. So the module is written once as bitcode,
// and each part reads only its own functions from that, into a context of its
// own. Optimized parts come back as bitcode and lowered ones as text, and are
// merged in the order of the parts.

#include "linker/parts/Parallel.h"
#include "linker/parts/BackendErrors.h"
#include "linker/parts/MergePtx.h"
#include "linker/parts/Partition.h"
#include "passes/pipeline/Optimize.h"
#include "passes/pipeline/PassControl.h"
#include "passes/pipeline/Stages.h"
#include "passes/utils/IRUtils.h"
#include "support/Activity.h"
#include "target/backend/Compat.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/IRMover.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace ptxforge {

static std::string toBitcode(const Module &M) {
  SmallVector<char, 0> Bytes;
  BitcodeWriter Writer(Bytes);
  Writer.writeModule(M);
  Writer.writeStrtab();
  return {Bytes.data(), Bytes.size()};
}

/// Our own bitcode, so a failure to read it is our own fault.
static void mustSucceed(Error E) {
  if (E)
    reportFatalInternalError(std::move(E));
}

namespace {

/// What a part does with a function of the module.
enum class Role : uint8_t { Declare, Borrow, Own };

/// A module that is made ready for parts to be read from it.
class Split {
public:
  Split(Module &M, ArrayRef<Part> Parts, const Config &C);

  /// Gives each part to \p Work on some thread, and what that returns to
  /// \p Collect on this one, in order. \p Meanwhile runs first on this one.
  void run(function_ref<std::string(Module &, size_t)> Work,
           function_ref<void()> Meanwhile,
           function_ref<void(std::string)> Collect,
           std::vector<std::string> &Errors) const;

  /// Internal globals that were made external, for other parts to name.
  StringSet<> Promoted;

private:
  void promote(GlobalValue &GV);
  std::unique_ptr<Module> read(size_t Index, LLVMContext &Context) const;

  std::string Bitcode;
  /// For each part, by the function's place in the module.
  std::vector<DenseMap<unsigned, Role>> Roles;
  unsigned Threads;
  bool DiscardNames;
};

} // namespace

void Split::promote(GlobalValue &GV) {
  if (!GV.hasLocalLinkage())
    return;
  GV.setLinkage(GlobalValue::ExternalLinkage);
  Promoted.insert(GV.getName());
}

Split::Split(Module &M, ArrayRef<Part> Parts, const Config &C)
    : Threads(C.Passes.BisectLimit ? 1 : C.Threads),
      DiscardNames(M.getContext().shouldDiscardValueNames()) {
  TimeTraceScope Timer("Split");
  DenseMap<const Function *, unsigned> Places;
  for (auto [Place, F] : enumerate(M))
    Places[&F] = Place;
  for (const Part &P : Parts) {
    DenseMap<unsigned, Role> &Own = Roles.emplace_back();
    for (Function *F : P.Owned)
      Own[Places[F]] = Role::Own;
    for (Function *F : P.Borrowed)
      Own[Places[F]] = Role::Borrow;
  }

  DenseMap<const Function *, const Part *> Owners;
  for (const Part &P : Parts)
    for (Function *F : P.Owned)
      Owners[F] = &P;
  for (Function &F : M)
    if (any_of(F.users(), [&](const User *U) {
          const auto *I = dyn_cast<Instruction>(U);
          return !I || Owners.lookup(I->getFunction()) != Owners.lookup(&F);
        }))
      promote(F);
  for (const Part &P : Parts)
    for (Function *F : P.Borrowed) {
      promote(*F);
      for (GlobalValue *GV : referencesOf(*F))
        promote(*GV);
    }
  for (GlobalVariable &GV : M.globals())
    promote(GV);
  Bitcode = toBitcode(M);
}

std::unique_ptr<Module> Split::read(size_t Index, LLVMContext &Context) const {
  std::unique_ptr<Module> M;
  mustSucceed(getLazyBitcodeModule(MemoryBufferRef(Bitcode, "part"), Context,
                                   /*ShouldLazyLoadMetadata=*/true,
                                   /*IsImporting=*/true)
                  .moveInto(M));
  for (auto [Place, F] : enumerate(*M)) {
    Role R = Roles[Index].lookup(Place);
    if (R == Role::Declare) {
      F.deleteBody();
      continue;
    }
    mustSucceed(F.materialize());
    if (R == Role::Borrow)
      F.setLinkage(GlobalValue::AvailableExternallyLinkage);
  }
  mustSucceed(M->materializeAll());
  return M;
}

void Split::run(function_ref<std::string(Module &, size_t)> Work,
                function_ref<void()> Meanwhile,
                function_ref<void(std::string)> Collect,
                std::vector<std::string> &Errors) const {
  struct Result {
    std::string Product;
    std::vector<std::string> Errors;
  };
  std::vector<Result> Results(Roles.size());
  auto Task = [&](size_t Index) {
    SignalStack Stack;
    LLVMContext Context;
    Context.setDiscardValueNames(DiscardNames);
    collectErrors(Context, Results[Index].Errors);
    Results[Index].Product = Work(*read(Index, Context), Index);
  };

  DefaultThreadPool Pool(hardware_concurrency(Threads));
  std::vector<std::shared_future<void>> Done;
  for (size_t Index : seq(Roles.size()))
    Done.push_back(
        Pool.getMaxConcurrency() > 1
            ? Pool.async(Task, Index)
            : std::async(std::launch::deferred, Task, Index).share());
  Meanwhile();
  for (auto [Finished, R] : zip(Done, Results)) {
    Finished.wait();
    append_range(Errors, R.Errors);
    Collect(std::move(R.Product));
  }
}

/// The variables stay with the whole module; a part keeps the values of the
/// constants if \p ForFolding.
static void disownVariables(Module &Part, bool ForFolding) {
  for (GlobalVariable &GV : make_early_inc_range(Part.globals())) {
    if (isLLVMList(GV)) {
      GV.eraseFromParent();
    } else if (ForFolding && GV.isConstant() && GV.hasDefinitiveInitializer()) {
      GV.setLinkage(GlobalValue::AvailableExternallyLinkage);
    } else if (GV.hasInitializer()) {
      GV.setInitializer(nullptr);
      GV.setLinkage(GlobalValue::ExternalLinkage);
    }
  }
  clearModuleAsm(Part);
  dropDead(Part);
}

static std::string optimizePart(Module &Part, const MachineSpec &Spec,
                                const PassOptions &Options,
                                PassControl &Control) {
  disownVariables(Part, /*ForFolding=*/true);
  optimize(Part, Spec, Options, Control);
  for (GlobalObject &GO : Part.global_objects()) {
    if (!GO.hasAvailableExternallyLinkage())
      continue;
    if (auto *F = dyn_cast<Function>(&GO))
      F->deleteBody();
    else
      cast<GlobalVariable>(GO).setInitializer(nullptr);
    GO.setLinkage(GlobalValue::ExternalLinkage);
  }
  dropDead(Part);
  if (NamedMDNode *Annotations = Part.getNamedMetadata("nvvm.annotations"))
    Annotations->eraseFromParent();
  return toBitcode(Part);
}

void optimizeInParallel(Module &M, const MachineSpec &Spec, const Config &C,
                        PassControl &Control,
                        std::vector<std::string> &Errors) {
  TimeTraceScope Timer("Optimize");
  std::vector<Part> Parts;
  if (C.Passes.optimizes())
    Parts = partitionForOptimizer(M);
  if (Parts.empty())
    return optimize(M, Spec, C.Passes, Control);

  std::vector<std::string> Order;
  for (const Function &F : M)
    Order.emplace_back(F.getName());
  Split Whole(M, Parts, C);
  std::optional<IRMover> Mover;
  Whole.run([&](Module &Part,
                size_t) { return optimizePart(Part, Spec, C.Passes, Control); },
            [&] {
              for (Function &F : M)
                if (!F.isDeclaration())
                  F.deleteBody();
              for (Function &F : make_early_inc_range(M))
                if (F.use_empty())
                  F.eraseFromParent();
              Mover.emplace(M);
            },
            [&](const std::string &Bitcode) {
              std::unique_ptr<Module> Part;
              mustSucceed(parseBitcodeFile(MemoryBufferRef(Bitcode, "part"),
                                           M.getContext())
                              .moveInto(Part));
              std::vector<GlobalValue *> Defined;
              for (Function &F : *Part)
                if (!F.isDeclaration())
                  Defined.push_back(&F);
              mustSucceed(Mover->move(std::move(Part), Defined, {}, false));
            },
            Errors);
  for (GlobalValue &GV : M.global_values())
    if (!GV.isDeclaration() && Whole.Promoted.contains(GV.getName()))
      GV.setLinkage(GlobalValue::InternalLinkage);
  // A part brings each function in where it first names it.
  for (const std::string &Name : Order)
    if (Function *F = M.getFunction(Name))
      M.getFunctionList().splice(M.end(), M.getFunctionList(),
                                 F->getIterator());
}

/// Debug sections, and PTX written by hand, refer to the module as a whole.
static bool canMergeText(const Module &M) {
  return M.getModuleInlineAsm().empty() &&
         all_of(M.debug_compile_units(), [](const DICompileUnit *Unit) {
           return Unit->isDebugDirectivesOnly();
         });
}

std::string emitInParallel(Module &M, const MachineSpec &Spec, const Config &C,
                           PassControl &Control,
                           std::vector<std::string> &Errors) {
  TimeTraceScope Timer("Emit");
  std::vector<Part> Parts;
  if (canMergeText(M))
    Parts = partitionForBackend(M);
  auto Emit = [&](Module &Piece) {
    Control.govern(Piece.getContext());
    std::string Ptx = emitPtx(Piece, Spec);
    runPtxWorkarounds(Ptx, Control);
    return Ptx;
  };
  if (Parts.empty())
    return Emit(M);

  Parts.emplace(Parts.begin()); // For the variables.
  Split Whole(M, Parts, C);
  std::vector<std::string> Texts;
  Whole.run(
      [&](Module &Part, size_t Index) {
        if (Index)
          disownVariables(Part, /*ForFolding=*/false);
        return Emit(Part);
      },
      [] {}, [&](std::string Text) { Texts.push_back(std::move(Text)); },
      Errors);
  TimeTraceScope Merging("Merge");
  return mergePtx(Texts, Whole.Promoted);
}

} // namespace ptxforge
