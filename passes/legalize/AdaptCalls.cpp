// Front ends lower one C signature in different ways: Clang passes a struct
// `byval` and returns it as itself, rustc passes and returns an array of
// integers. LLVM takes such a call for undefined behaviour.
//
// Where caller and callee agree on the bytes of every argument and of the
// result, the call is rewritten to convert through memory. Any other
// difference is an error. A call through a pointer needs no help: in PTX both
// forms are the same array of bytes.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "support/Demangle.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {
namespace {

/// How one argument or result is passed.
struct Slot {
  Type *Passed;
  Type *ByVal = nullptr;
  MaybeAlign ByValAlign = {};

  Type *content() const { return ByVal ? ByVal : Passed; }
  bool isAggregate() const { return ByVal || Passed->isAggregateType(); }
  bool operator==(const Slot &) const = default;
};

struct Signature {
  Slot Result;
  SmallVector<Slot> Params;
  bool Variadic;

  Signature(FunctionType *Type, AttributeList Attributes)
      : Result{Type->getReturnType()}, Variadic(Type->isVarArg()) {
    for (auto [Index, Param] : enumerate(Type->params())) {
      Params.push_back({Param, Attributes.getParamByValType(Index)});
      if (Params.back().ByVal)
        Params.back().ByValAlign = Attributes.getParamAlignment(Index);
    }
  }
  bool operator==(const Signature &) const = default;
};

} // namespace

static std::string describe(const Slot &S, const DataLayout &DL) {
  if (!S.isAggregate())
    return typeName(S.Passed);
  return "struct of " + utostr(DL.getTypeAllocSize(S.content())) + " bytes";
}

static std::string describe(const Signature &S, const DataLayout &DL) {
  SmallVector<std::string> Params;
  for (const Slot &Param : S.Params)
    Params.push_back(describe(Param, DL));
  if (S.Variadic)
    Params.push_back("...");
  return "(" + join(Params, ", ") + ") -> " + describe(S.Result, DL);
}

static bool isAdaptable(const Slot &A, const Slot &B, const DataLayout &DL) {
  if (!A.isAggregate() && !B.isAggregate())
    return A.Passed == B.Passed;
  // A small struct may travel as one integer. CUDA's __half and __nv_bfloat16
  // are structs too, but no other scalar is.
  for (const Slot &S : {A, B})
    if (!S.isAggregate() && !S.Passed->isIntegerTy() &&
        !S.Passed->is16bitFPTy())
      return false;
  return DL.getTypeAllocSize(A.content()) == DL.getTypeAllocSize(B.content());
}

static bool isAdaptable(const Signature &Call, const Signature &Callee,
                        const DataLayout &DL) {
  auto Fits = [&](const Slot &A, const Slot &B) {
    return isAdaptable(A, B, DL);
  };
  return Call.Variadic == Callee.Variadic && Fits(Call.Result, Callee.Result) &&
         std::ranges::equal(Call.Params, Callee.Params, Fits);
}

static Value *convert(IRBuilderBase &B, Value *V, const Slot &From,
                      const Slot &To) {
  if (From == To)
    return V;
  Function &F = *B.GetInsertBlock()->getParent();
  const DataLayout &DL = F.getDataLayout();
  assert(isAdaptable(From, To, DL) && "both forms must have the same bytes");
  Align Alignment =
      std::max({DL.getPrefTypeAlign(From.content()),
                DL.getPrefTypeAlign(To.content()), To.ByValAlign.valueOrOne()});
  uint64_t Size = DL.getTypeAllocSize(To.content());
  auto *Bytes = new AllocaInst(ArrayType::get(B.getInt8Ty(), Size), 0, nullptr,
                               Alignment, "", F.getEntryBlock().begin());
  // A struct's padding must not make a whole integer undefined.
  B.CreateMemSet(Bytes, B.getInt8(0), Size, Alignment);
  if (From.ByVal)
    B.CreateMemCpy(Bytes, Alignment, V, From.ByValAlign, Size);
  else
    B.CreateStore(V, Bytes);
  if (To.ByVal)
    return Bytes;
  return B.CreateLoad(To.Passed, Bytes);
}

static void adapt(CallInst &Call, Function &Callee, const Signature &Have,
                  const Signature &Want) {
  IRBuilder<> B(&Call);
  LLVMContext &Context = Call.getContext();
  SmallVector<Value *> Args(Call.args());
  AttributeList Attributes = Callee.getAttributes().removeFnAttributes(Context);
  for (size_t Index : seq(Args.size())) {
    if (Index < Want.Params.size())
      Args[Index] =
          convert(B, Args[Index], Have.Params[Index], Want.Params[Index]);
    else
      Attributes = Attributes.addParamAttributes(
          Context, Index, AttrBuilder(Context, Call.getParamAttributes(Index)));
  }
  CallInst *New = B.CreateCall(&Callee, Args);
  New->setCallingConv(Callee.getCallingConv());
  New->setAttributes(Attributes);
  replaceAndErase(Call, convert(B, New, Want.Result, Have.Result));
}

void adaptCalls(Module &M, PassContext &Ctx) {
  Locator Where(M);
  const DataLayout &DL = M.getDataLayout();
  for (Instruction *I : findInstructions(M, IsaPred<CallInst>)) {
    auto &Call = cast<CallInst>(*I);
    auto *Target =
        dyn_cast<GlobalObject>(Call.getCalledOperand()->stripPointerCasts());
    auto *Callee = dyn_cast_or_null<Function>(Target);
    if (Target && !Callee)
      Ctx.Diag.error("call to " + displayName(Target->getName()) +
                     ", which is a variable" +
                     Where.describe(Call, "called by") +
                     note("defined as " + nameAndFile(*Target)) +
                     help("rename one of the two"));
    if (!Callee || Callee->isIntrinsic())
      continue;

    Signature Have(Call.getFunctionType(), Call.getAttributes());
    Signature Want(Callee->getFunctionType(), Callee->getAttributes());
    // All conventions but a kernel's are the same in PTX.
    Call.setCallingConv(Callee->getCallingConv());
    if (Have == Want)
      continue;
    if (isAdaptable(Have, Want, DL))
      adapt(Call, *Callee, Have, Want);
    else
      Ctx.Diag.error(
          "call to " + displayName(Callee->getName()) +
          " does not match its signature" +
          note("called as " + describe(Have, DL)) + Where.describe(Call) +
          note((Callee->isDeclaration() ? "declared as " : "defined as ") +
               describe(Want, DL)) +
          note("in " + nameAndFile(*Callee)) +
          help("make the caller's declaration agree with the definition"));
  }
}

} // namespace ptxforge
