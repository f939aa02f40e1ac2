// A few bytes of IR can describe a value that would take LLVM hours or
// gigabytes. These limits, far above real use, turn that into an error. The
// manual lists them in docs/limits.md.

#include "passes/Passes.h"
#include "passes/Sites.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static constexpr unsigned MaxTypeDepth = 1000;
static constexpr unsigned MaxIntegerBits = 4096;
static constexpr uint64_t MaxValueParts = 32768;
static constexpr uint64_t MaxInitializedBytes = uint64_t(256) << 20;

namespace {
struct Shape {
  unsigned Depth = 0;
  uint64_t Parts = 1; ///< Scalars and empty members, at any depth.
};

class Shapes {
public:
  Shape of(Type *T, unsigned Level = 0) {
    if (T->getNumContainedTypes() == 0)
      return {};
    if (Level > MaxTypeDepth)
      return {Level, 1};
    if (auto Found = Known.find(T); Found != Known.end())
      return Found->second;
    Shape Result{0, 0};
    for (Type *Member : T->subtypes()) {
      Shape Inner = of(Member, Level + 1);
      Result.Depth = std::max(Result.Depth, Inner.Depth + 1);
      Result.Parts = SaturatingAdd(Result.Parts, Inner.Parts);
    }
    if (T->isArrayTy())
      Result.Parts = SaturatingMultiply(Result.Parts, T->getArrayNumElements());
    if (auto *Vector = dyn_cast<FixedVectorType>(T))
      Result.Parts = Vector->getNumElements();
    return Known[T] = Result;
  }

  /// What is wrong with a type of memory, or "".
  std::string memoryFault(Type *T) {
    if (of(T).Depth <= MaxTypeDepth)
      return "";
    return "a type is nested deeper than the limit of " +
           std::to_string(MaxTypeDepth);
  }

  /// What is wrong with a type held in registers, or "".
  std::string valueFault(Type *T) {
    if (T->getScalarSizeInBits() > MaxIntegerBits)
      return "an integer is wider than the limit of " +
             std::to_string(MaxIntegerBits) + " bits";
    if (of(T).Parts > MaxValueParts)
      return "a value has more elements than the limit of " +
             std::to_string(MaxValueParts);
    return memoryFault(T);
  }

  std::string fault(const Instruction &I) {
    if (const auto *Slot = dyn_cast<AllocaInst>(&I))
      return memoryFault(Slot->getAllocatedType());
    if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
      return memoryFault(Address->getSourceElementType());
    return valueFault(isa<StoreInst, CmpInst>(I) ? I.getOperand(0)->getType()
                                                 : I.getType());
  }

private:
  DenseMap<Type *, Shape> Known;
};
} // namespace

void checkSizes(Module &M, PassContext &Ctx) {
  Shapes Types;
  Sites Where(M);
  auto Report = [&](const std::string &Fault, const Value &Site) {
    if (!Fault.empty())
      Ctx.Diag.error(Fault + Where.describe(Site) +
                     help("split the data, or keep it in memory that the host "
                          "allocates"));
    return !Fault.empty();
  };
  for (GlobalVariable &GV : M.globals())
    if (!Report(Types.memoryFault(GV.getValueType()), GV) &&
        GV.hasInitializer() && !GV.getInitializer()->isNullValue() &&
        !isa<UndefValue>(GV.getInitializer()) &&
        M.getDataLayout().getTypeAllocSize(GV.getValueType()) >
            MaxInitializedBytes)
      Report("an initializer is larger than the limit of " +
                 std::to_string(MaxInitializedBytes >> 20) + " MiB",
             GV);
  for (Function &F : M)
    for (Instruction &I : instructions(F))
      if (Report(Types.fault(I), I))
        break;
}

} // namespace ptxforge
