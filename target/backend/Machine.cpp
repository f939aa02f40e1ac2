#include "target/backend/Machine.h"
#include "target/backend/Compat.h"
#include "target/backend/InlinedLines.h"
#include "target/backend/OnlyCalled.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Pass.h"
#include "llvm/PassInfo.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include <mutex>

using namespace llvm;

namespace ptxforge {

/// Settings that LLVM offers only as command-line options.
static constexpr std::pair<StringLiteral, StringLiteral> LLVMOptions[] = {
    // Bitcode is opened as for a ThinLTO import, which reads debug info on
    // demand; without this, that mode reduces types to declarations.
    {"import-full-type-definitions", "true"},
    // The readers would verify a module with debug info, and abort on a fault.
    {"disable-auto-upgrade-debug-info", "true"},
    // step-pointers does this.
    {"disable-lsr", "true"},
    // unroll-loops does this, for the code from ptxcc's Clang too.
    {"unroll-runtime", "false"},
    {"unroll-allow-partial", "false"},
    // Each question takes time in the square of the facts that are known.
    {"constraint-elimination-max-rows", "64"},
    // In a function of no more blocks, CodeGenPrepare starts from the top after
    // a change.
    {"cgpp-huge-func", "0"},
    // ptxas unrolls a loop further only if what is left over comes after it.
    {"unroll-runtime-epilog", "true"},
};

void initializeLLVM() {
  static std::once_flag Once;
  std::call_once(Once, [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    for (auto [Name, Value] : LLVMOptions) {
      cl::Option *Option = cl::getRegisteredOptions().lookup(Name);
      if (!Option || Option->addOccurrence(0, Name, Value))
        reportFatalInternalError("this LLVM lacks the option " + Name);
    }
  });
}

std::string dataLayout() { return Triple(TargetTriple).computeDataLayout(); }

static CodeGenOptLevel codeGenLevel(OptLevel Level) {
  switch (Level) {
  case OptLevel::O0:
    return CodeGenOptLevel::None;
  case OptLevel::O1:
    return CodeGenOptLevel::Less;
  default:
    return CodeGenOptLevel::Default;
  }
}

static std::string features(const MachineSpec &Spec) {
  return "+ptx" + std::to_string(Spec.Ptx.Number);
}

void stampTarget(Module &M, const MachineSpec &Spec) {
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    F.addFnAttr("target-cpu", Spec.TheGpu->Name);
    F.addFnAttr("target-features", features(Spec));
  }
}

static std::unique_ptr<TargetMachine> createMachine(const MachineSpec &Spec) {
  initializeLLVM();
  Triple TheTriple(TargetTriple);
  std::string Error;
  const llvm::Target *Backend = TargetRegistry::lookupTarget(TheTriple, Error);
  TargetOptions Options;
  // Without comments, the only names in the PTX are ones that it can spell.
  Options.MCOptions.AsmVerbose = false;
  // ptxas takes a `.file` directive with one string.
  Options.MCOptions.MCUseDwarfDirectory =
      MCTargetOptions::DisableDwarfDirectory;
  return std::unique_ptr<TargetMachine>(Backend->createTargetMachine(
      TheTriple, Spec.TheGpu->Name, features(Spec), Options, std::nullopt,
      std::nullopt, codeGenLevel(Spec.Level)));
}

static thread_local std::pair<MachineSpec, std::unique_ptr<TargetMachine>>
    Spare;

TargetMachine &machineFor(const MachineSpec &Spec) {
  if (!Spare.second || Spare.first != Spec)
    Spare = {Spec, createMachine(Spec)};
  return *Spare.second;
}

/// In the path of a `.file`, ptxas takes \042 but not \".
static std::string respellQuotes(StringRef Ptx) {
  size_t At = std::min(Ptx.find("\n\t.file\t"), Ptx.size());
  std::string Result = Ptx.take_front(At).str();
  for (Ptx = Ptx.drop_front(At); !Ptx.empty();) {
    size_t Escape = Ptx.find('\\');
    StringRef Piece = Ptx.take_front(Escape == 0 ? 2 : Escape);
    Result += Piece == "\\\"" ? "\\042" : Piece;
    Ptx = Ptx.drop_front(Piece.size());
  }
  return Result;
}

/// Past this many blocks in a function, the passes below take time in the
/// square of their number. -O0 has none of them, and ptxas does all that they
/// do again.
static constexpr size_t MostBlocks = 4096;
static constexpr StringLiteral SlowOverManyBlocks[] = {
    "early-cse",          "codegenprepare",    "early-machinelicm",
    "machine-cse",        "machine-sink",      "livevars",
    "register-coalescer", "machine-scheduler", "stack-slot-coloring",
    "branch-folder",      "block-placement"};

namespace {
/// Leaves out two passes that would take a fifth of the backend's time, for
/// work that ptxas does anyway, and what would only clean up after them and
/// after strength reduction. Speculation would undo guard-costly. LLVM has no
/// option for any of that.
struct BackendPasses : legacy::PassManager {
  void add(Pass *P) override {
    const PassInfo *Info = Pass::lookupPassInfo(P->getPassID());
    StringRef Name = Info ? Info->getPassArgument() : "";
    if (Name == "slsr" || Name == "nary-reassociate" ||
        Name == "speculative-execution" ||
        (Name == "early-cse" && std::exchange(HasCleanUp, true)) ||
        (HasManyBlocks && is_contained(SlowOverManyBlocks, Name)))
      delete P;
    else
      PassManager::add(P);
  }
  bool HasCleanUp = false, HasManyBlocks = false;
};
} // namespace

std::string emitPtx(Module &M, const MachineSpec &Spec) {
  // A machine numbers the calls that it lowers, so it lowers only one module.
  machineFor(Spec);
  std::unique_ptr<TargetMachine> Machine = std::move(Spare.second);
  InlinedLines Lines;
  if (!WritesInlinedAt && Spec.Ptx >= InlinedAtPtx)
    Lines.hide(M);
  SmallString<0> Text;
  {
    raw_svector_ostream OS(Text);
    // The printer takes this size for its own buffer, and else has none.
    OS.SetBufferSize(4096);
    BackendPasses Passes;
    Passes.HasManyBlocks =
        any_of(M, [](const Function &F) { return F.size() > MostBlocks; });
    Passes.add(new TargetLibraryInfoWrapperPass(M.getTargetTriple()));
    if (Machine->addPassesToEmitFile(Passes, OS, nullptr,
                                     CodeGenFileType::AssemblyFile))
      reportFatalInternalError("the NVPTX backend cannot write assembly");
    markOnlyCalled(M);
    Passes.run(M);
  }
  return respellQuotes(Lines.reveal(Text));
}

} // namespace ptxforge
