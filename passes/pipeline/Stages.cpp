// The order of the module passes. A stage ends where its successor would trip
// over what it has refused.
//
// What is wrong with the program as written is found before the optimizer,
// which could hide it or take it for undefined behaviour, so the verdict is the
// same at every -O level, but for what defer-undefined leaves until then. What
// depends on the GPU is judged on the code that is left.

#include "passes/pipeline/Stages.h"
#include "passes/pipeline/PassControl.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/StructuralHash.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace ptxforge {

namespace {

using ModulePassFunction = void (*)(Module &, PassContext &);

struct StageInfo {
  StringLiteral Name;
  ArrayRef<ModulePassFunction> Passes;
};

/// No LLVM is known to be free of the bug.
constexpr unsigned NotFixed = UINT_MAX;

struct ModulePassInfo {
  StringLiteral Name;
  ModulePassFunction Run;
  bool Rewrites = true;
  unsigned FixedIn = NotFixed;
};

} // namespace

/// Runs during the import, and again until nothing is missing: it makes calls
/// to libraries, whose code may need it in turn.
static constexpr ModulePassFunction Lower[] = {
    // First, since a branch that it removes may hold what this GPU lacks.
    foldReflect,
    // What these make may need any of the others.
    replaceSoftwareMath, lowerCrateCalls,
    // The optimizer would hang on these or break them, or the backend would.
    lowerOddFunnelShifts, lowerVectorAtomicLoads, lowerOddVectorCasts,
    lowerOddProducts, clampBeforeHalf, lowerVariadicReads, capParamAlignment,
    dropAttributes, wrapDriverFunctions,
    // Constant arguments are lost sight of once an operation is a call.
    foldMath,
    // These add the calls.
    lowerMath, pairSines, lowerConversions, lowerQuadFloats};

/// Refuses what would take any later pass too long, or too deep.
static constexpr ModulePassFunction Measure[] = {orderVariables, diagnoseSizes};

/// Finishes what front ends leave to do.
static constexpr ModulePassFunction Prepare[] = {
    // The handler that offers them may not be the one that a root gets.
    replaceFloatText,
    // Early, since most of std may be of no use.
    connectStd,
    // Each root has its handler by now.
    reportPanics,
    // Early, so that nothing walks the debug info of dead code.
    trimDebugInfo,
    // Only what is left of unwinding and of start-up code is an error.
    dropNeedlessUnwinding, diagnoseLanguage, dropStartupLists,
    // Limits and sections belong to the object that an alias names.
    resolveAliases, applyKernelLimits, limitPrinters, placeSections,
    // That has put Rust's name for it into shared memory.
    mergeDynamicShared,
    // Before its functions would be reported as undefined.
    lowerCrateAddresses};

/// Makes each reference fit what it names, now that address spaces are known.
static constexpr ModulePassFunction Connect[] = {
    resolveWeakReferences, deferUndefined, diagnoseUndefined,
    // A call is adapted to the device function that stands for a kernel.
    splitCalledKernels, adaptCalls,
    // The optimizer would delete such a store.
    diagnoseConstantStores};

/// Settles what the optimizer must find in place.
static constexpr ModulePassFunction Legalize[] = {
    // Calls match their callees by now, so both can change alike.
    legalizeParams, passByAddress, settleNames, legalizeNames, relaxFloats,
    // The optimizer would take long over a kernel that is refused in the end.
    diagnoseExcessParams,
    // These need the code where the user wrote it, before any inlining.
    diagnoseBarriers, rememberLocations,
    // After the warning, which asks what the front end knew, and finds copies.
    markConvergent, unalignBarriers};

/// Only when optimizing, and before the module is split: what is dropped or
/// marked here costs the optimizer little, and does not count for a split.
static constexpr ModulePassFunction Shrink[] = {
    // While calls are as rustc wrote them.
    joinReductions,
    // Only without the calls that lead to a halt are their arguments unused.
    collapseTraps, blankUnusedArguments, hidePlaces, markCold,
    // The optimizer would take too long over these.
    inlineChains, capUnrollCounts};

/// The optimizer makes conversions and comparisons that the backend lacks.
static constexpr ModulePassFunction LowerAgain[] = {
    lowerMath, lowerConversions, lowerQuadFloats,
    // It makes none that needs a library, which could no longer be imported.
    diagnoseStillUndefined};

/// Gives the globals that are left, and those that the optimizer made, a form
/// that PTX can declare.
static constexpr ModulePassFunction Finalize[] = {
    // Late, so that a kernel sets up only what it still uses.
    lowerThreadLocals, shareCopies, shareIndirectCalls, listStatics,
    // Late, since the optimizer makes many calls direct, and drops checks.
    flattenFormatting, quietPanics, exportPanics, trimDebugInfo,
    // Late, since the optimizer folds most tables away.
    lowerSharedAddresses, legalizeVariables, legalizeNames, orderVariables,
    // It needs the names that functions end up with.
    flattenDebugScopes,
    // The optimizer has turned calls through pointers into direct ones.
    unalignPrivateResults};

/// Holds the code that is left against the GPU, and raises the PTX version.
static constexpr ModulePassFunction Validate[] = {
    diagnoseInstructions, diagnoseMemory, diagnoseStack, diagnoseWarpgroups};

/// Chooses instructions, in forms that only the backend should see. So it comes
/// after --emit=llvm-ir.
static constexpr ModulePassFunction Select[] = {
    // The report has seen the checks by now.
    settleFailures, splitHalts, trapAtCallers, showUsersLines,
    // While atomics can be told from inline PTX.
    syncAfterUnlocks, overlapLoads,
    // Each leaves only what the next can take.
    guardStackAtomics, expandAtomics, selectAtomics,
    // Until here a copy is one instruction, which the optimizer can reason
    // about, and whose alignment is the source's.
    exposeCopies, expandCopies,
    // Any optimization would undo these.
    selectConversions, selectDistances, widenBytes, keepWideLoads,
    hideNullsAgain, hideExtendedOffsetsAgain, splitWideShifts, maskShiftCounts,
    dropSignShiftFlags, dropNoReturn, keepCallees, foldBitProducts,
    passBitsAsBytes, packStoredBits, saturateDistances, lowerBFloatSigns,
    keepSignedZeros, keepComparisons, touchMemoryEarly, exitAfterTraps,
    padTraps, spinAfterHalts,
    // Once no pass adds instructions.
    cutLongBlocks,
    // Last, so that it sees what the backend will.
    diagnoseLowering};

static constexpr StageInfo Stages[] = {{"Lower", Lower},
                                       {"Measure", Measure},
                                       {"Prepare", Prepare},
                                       {"Connect", Connect},
                                       {"Legalize", Legalize},
                                       {"Shrink", Shrink},
                                       {"Lower again", LowerAgain},
                                       {"Finalize", Finalize},
                                       {"Validate", Validate},
                                       {"Select", Select}};
static_assert(std::size(Stages) == static_cast<size_t>(Stage::Select) + 1);

static const ModulePassInfo &infoOf(ModulePassFunction Run) {
  static constexpr ModulePassInfo All[] = {
#define MODULE_PASS(NAME, FUNCTION) {NAME, FUNCTION},
#define DIAGNOSIS(NAME, FUNCTION) {NAME, FUNCTION, false},
#define WORKAROUND(NAME, FUNCTION, FIXED_IN) {NAME, FUNCTION, true, FIXED_IN},
#include "passes/Passes.def"
  };
  const ModulePassInfo *Found =
      find_if(All, [&](const ModulePassInfo &Info) { return Info.Run == Run; });
  assert(Found != std::end(All) && "a pass is missing from Passes.def");
  return *Found;
}

static void runVerified(const ModulePassInfo &Pass, Stage S, Module &M,
                        PassContext &Ctx, const PassControl &Control) {
  stable_hash Before = Pass.Rewrites ? 0 : StructuralHash(M);
  Pass.Run(M, Ctx);
  if (!Ctx.Diag.ok())
    return;
  if (!Pass.Rewrites && StructuralHash(M) != Before)
    reportFatalInternalError("the pass " + Pass.Name + " changed the code");
  if (S != Stage::Lower)
    return Control.verifyAfter(Pass.Name, M);
  // Until the import ends, the input modules still use globals of this one.
  for (const Function &F : M)
    Control.verifyAfter(Pass.Name, F);
}

bool runStage(Stage S, Module &M, PassContext &Ctx, PassControl &Control) {
  const StageInfo &Info = Stages[static_cast<size_t>(S)];
  TimeTraceScope Timer(Info.Name);
  for (ModulePassFunction Run : Info.Passes) {
    const ModulePassInfo &Pass = infoOf(Run);
    if (LLVM_VERSION_MAJOR >= Pass.FixedIn ||
        (S == Stage::Shrink ? !Control.admits(Pass.Name, "")
                            : Control.isDisabled(Pass.Name)))
      continue;
    TimeTraceScope PassTimer(Pass.Name);
    if (Ctx.Options.VerifyEach)
      runVerified(Pass, S, M, Ctx, Control);
    else
      Run(M, Ctx);
  }
  return Ctx.Diag.ok();
}

void runPtxWorkarounds(std::string &Ptx, const PassControl &Control) {
  TimeTraceScope Timer("Rewrite PTX");
  // Debug sections follow the last function, and can be most of the text.
  // rfind would take many times as long over them.
  size_t LastBrace = StringRef::npos;
  for (size_t At = 0; (At = Ptx.find('}', At + 1)) != StringRef::npos;)
    if (Ptx[At - 1] == '\n' && Ptx[At + 1] == '\n')
      LastBrace = At;
  size_t CodeEnd = std::min(Ptx.find("\n\t.section", LastBrace), Ptx.size());
  std::string DebugSections = Ptx.substr(CodeEnd);
  Ptx.resize(CodeEnd);
#define PTX_WORKAROUND(NAME, FUNCTION, FIXED_IN)                               \
  if (LLVM_VERSION_MAJOR < (FIXED_IN) && !Control.isDisabled(NAME))            \
    FUNCTION(Ptx);
#include "passes/Passes.def"
  Ptx += DebugSections;
}

} // namespace ptxforge
