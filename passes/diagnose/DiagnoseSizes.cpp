// A few bytes of IR can describe a value that would take LLVM hours or
// gigabytes. These limits, far above real use, turn that into an error. The
// manual lists them in docs/limits.md.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static constexpr unsigned MaxTypeDepth = 1000;
static constexpr unsigned MaxIntegerBits = 4096;
static constexpr uint64_t MaxValueParts = 32768;
static constexpr unsigned MaxVectorElements = 2048;
static constexpr uint64_t MaxByValueKiB = 64;
static constexpr uint64_t MaxInitializedMiB = 256;
static constexpr uint64_t MaxObjectGiB = 1024;
static constexpr uint64_t MaxUnrollCount = 16384;
static constexpr uint64_t MaxInlinedInstructions = 2000000;

static std::string past(const Twine &What, uint64_t Limit,
                        StringRef Unit = "") {
  return (What + " than the limit of " + Twine(Limit) + Unit).str();
}

namespace {
struct Shape {
  unsigned Depth = 0;
  uint64_t Parts = 1; ///< Scalars and empty members, at any depth.
  uint64_t Bytes = 0; ///< Without padding. Unlike DataLayout's, cannot wrap.
};

class Shapes {
public:
  Shape of(Type *T, unsigned Level = 0) {
    if (T->getNumContainedTypes() == 0)
      return {0, 1,
              T->isPointerTy() ? 8 : divideCeil(T->getScalarSizeInBits(), 8U)};
    if (Level > MaxTypeDepth)
      return {Level, 1};
    if (auto Found = Known.find(T); Found != Known.end())
      return Found->second;
    Shape Result{0, 0};
    for (Type *Member : T->subtypes()) {
      Shape Inner = of(Member, Level + 1);
      Result.Depth = std::max(Result.Depth, Inner.Depth + 1);
      Result.Parts = SaturatingAdd(Result.Parts, Inner.Parts);
      Result.Bytes = SaturatingAdd(Result.Bytes, Inner.Bytes);
    }
    uint64_t Count = T->isArrayTy() ? T->getArrayNumElements() : 1;
    if (auto *Vector = dyn_cast<FixedVectorType>(T))
      Count = Vector->getNumElements();
    Result.Parts = SaturatingMultiply(Result.Parts, Count);
    Result.Bytes = SaturatingMultiply(Result.Bytes, Count);
    return Known[T] = Result;
  }

  // Each of these says what is wrong, or "".

  std::string depthFault(Type *T) {
    return of(T).Depth > MaxTypeDepth
               ? past("a type is nested deeper", MaxTypeDepth)
               : "";
  }

  std::string objectFault(Type *T) {
    return of(T).Bytes > MaxObjectGiB << 30
               ? past("an object is larger", MaxObjectGiB, " GiB")
               : depthFault(T);
  }

  /// For a type held in registers.
  std::string valueFault(Type *T) {
    if (T->getScalarSizeInBits() > MaxIntegerBits)
      return past("an integer is wider", MaxIntegerBits, " bits");
    if (T->getNumContainedTypes() == 0)
      return "";
    if (T->isVectorTy() && of(T).Parts > MaxVectorElements)
      return past("a vector has more elements", MaxVectorElements);
    if (of(T).Parts > MaxValueParts)
      return past("a value has more elements", MaxValueParts);
    return depthFault(T);
  }

  std::string signatureFault(FunctionType *Signature, AttributeList Attrs) {
    for (Type *T : Signature->subtypes())
      if (std::string Fault = valueFault(T); !Fault.empty())
        return Fault;
    for (AttributeSet Param : Attrs)
      if (Type *T = Param.getByValType();
          T && of(T).Bytes > MaxByValueKiB << 10)
        return past("an argument is larger", MaxByValueKiB, " KiB");
    return "";
  }

  std::string fault(const GlobalVariable &GV) {
    Type *T = GV.getValueType();
    if (GV.hasInitializer() && !GV.getInitializer()->isNullValue() &&
        !isa<UndefValue>(GV.getInitializer()) &&
        of(T).Bytes > MaxInitializedMiB << 20)
      return past("an initializer is larger", MaxInitializedMiB, " MiB");
    return objectFault(T);
  }

  std::string fault(const Instruction &I) {
    if (const auto *Slot = dyn_cast<AllocaInst>(&I))
      return objectFault(Slot->getAllocatedType());
    if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
      return depthFault(Address->getSourceElementType());
    if (const auto *Call = dyn_cast<CallBase>(&I))
      return signatureFault(Call->getFunctionType(), Call->getAttributes());
    return valueFault(isa<StoreInst, CmpInst>(I) ? I.getOperand(0)->getType()
                                                 : I.getType());
  }

private:
  DenseMap<Type *, Shape> Known;
};
} // namespace

static bool unrollsTooFar(const Instruction &I) {
  MDNode *Loop =
      I.isTerminator() ? I.getMetadata(LLVMContext::MD_loop) : nullptr;
  if (!Loop)
    return false;
  return any_of(Loop->operands(), [](const MDOperand &Operand) {
    auto *Hint = dyn_cast_or_null<MDTuple>(Operand);
    if (!Hint || Hint->getNumOperands() != 2 ||
        !Hint->getOperand(0).equalsStr("llvm.loop.unroll.count"))
      return false;
    auto *Count =
        mdconst::dyn_extract_or_null<ConstantInt>(Hint->getOperand(1));
    return Count && Count->getValue().ugt(MaxUnrollCount);
  });
}

/// A function that forced inlining makes too large, or null. Forty functions
/// that each call the last one twice are enough.
static const Function *findInlinedTooFar(const Module &M) {
  auto ForcedCallee = [](const Instruction &I) -> const Function * {
    const auto *Call = dyn_cast<CallBase>(&I);
    return Call && Call->hasFnAttr(Attribute::AlwaysInline)
               ? Call->getCalledFunction()
               : nullptr;
  };
  // How many instructions a call of each function brings; 0 while it is open.
  DenseMap<const Function *, uint64_t> Sizes;
  SmallVector<std::pair<const Function *, bool>> Work;
  for (const Function &F : M)
    if (F.hasFnAttribute(Attribute::AlwaysInline))
      Work.emplace_back(&F, false);
  while (!Work.empty()) {
    auto [F, CalleesDone] = Work.pop_back_val();
    if (CalleesDone) {
      uint64_t Size = 0;
      for (const Instruction &I : instructions(*F))
        Size += 1 + Sizes.lookup(ForcedCallee(I));
      if (Size > MaxInlinedInstructions)
        return F;
      Sizes[F] = Size;
    } else if (Sizes.try_emplace(F, 0).second) {
      Work.emplace_back(F, true);
      for (const Instruction &I : instructions(*F))
        if (const Function *Callee = ForcedCallee(I))
          Work.emplace_back(Callee, false);
    }
  }
  return nullptr;
}

void diagnoseSizes(Module &M, PassContext &Ctx) {
  Shapes Types;
  Locator Where(M);
  auto Report =
      [&](const std::string &Fault, const Value &Site,
          StringRef Help =
              "split the data, or keep it in memory that the host allocates") {
        if (!Fault.empty())
          Ctx.Diag.error(Fault + Where.describe(Site) + help(Help));
        return !Fault.empty();
      };
  for (GlobalVariable &GV : M.globals())
    Report(Types.fault(GV), GV);
  for (Function &F : M) {
    // A kernel's parameters have a lower limit, which is the GPU's.
    if (!F.isDeclaration() && !isKernel(F) &&
        Report(Types.signatureFault(F.getFunctionType(), F.getAttributes()), F))
      continue;
    for (Instruction &I : instructions(F))
      if (Report(Types.fault(I), I) ||
          (unrollsTooFar(I) &&
           Report(past("a loop is to be unrolled more often", MaxUnrollCount),
                  I, "lower the count of its unroll pragma")))
        break;
  }
  if (const Function *F = findInlinedTooFar(M))
    Report(past("forced inlining makes a function longer",
                MaxInlinedInstructions, " instructions"),
           *F, "let the compiler decide whether to inline it and its callees");
}

} // namespace ptxforge
