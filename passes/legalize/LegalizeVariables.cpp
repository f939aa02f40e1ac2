// The backend writes a variable of type i24 as `.u24`, lays out vectors of
// small elements wrongly, and loses the value of a half, and of an address plus
// a number that is no getelementptr. Such a variable gets an initializer of the
// same bytes, made of byte arrays and plain addresses alone.
//
// The backend also makes a whole table anew for each variable that it names, so
// a long table of addresses becomes a tree of short ones.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace ptxforge {

static constexpr size_t MostFields = 256;

static bool isLegal(Type *T) {
  if (T->isAggregateType())
    return all_of(T->subtypes(), isLegal);
  if (T->isIntegerTy())
    return is_contained({8U, 16U, 32U, 64U}, T->getIntegerBitWidth());
  return !T->isVectorTy() && !T->is16bitFPTy() &&
         T->getScalarSizeInBits() <= 64;
}

/// Rewrites arithmetic on one 64-bit address as a number, or as the address
/// with at most one offset. Anything else is left for diagnose-memory to
/// report.
static Constant *plainAddress(Constant *C, const DataLayout &DL) {
  if (!isa<ConstantExpr>(C))
    return C;
  APInt Offset(64, 0);
  Constant *Base = C;
  while (auto *Expr = dyn_cast<ConstantExpr>(Base)) {
    if (Expr->getType()->isVectorTy() ||
        DL.getTypeSizeInBits(Expr->getType()) != 64)
      return C;
    unsigned Opcode = Expr->getOpcode();
    auto *Number =
        dyn_cast<ConstantInt>(Expr->getOperand(Expr->getNumOperands() - 1));
    if (auto *Element = dyn_cast<GEPOperator>(Expr)) {
      if (!Element->accumulateConstantOffset(DL, Offset))
        return C;
    } else if (Number && Opcode == Instruction::Add) {
      Offset += Number->getValue();
    } else if (Number && Opcode == Instruction::Sub) {
      Offset -= Number->getValue();
    } else if (Opcode != Instruction::PtrToInt &&
               Opcode != Instruction::IntToPtr) {
      break;
    }
    Base = Expr->getOperand(0);
  }
  LLVMContext &Context = C->getContext();
  if (auto *Number = dyn_cast<ConstantInt>(Base))
    return ConstantInt::get(Context,
                            Number->getValue().zextOrTrunc(64) + Offset);
  if (Base->isNullValue())
    return ConstantInt::get(Context, Offset);
  if (!Base->getType()->isPointerTy())
    return C;
  return ConstantExpr::getGetElementPtr(Type::getInt8Ty(Context), Base,
                                        ConstantInt::get(Context, Offset));
}

static bool hasPlainAddresses(const Constant *C) {
  if (isa<ConstantAggregate>(C))
    return all_of(C->operands(), [](const Value *Field) {
      return hasPlainAddresses(cast<Constant>(Field));
    });
  if (isa<GEPOperator>(C))
    return isa<GlobalValue, AddrSpaceCastOperator>(C->getOperand(0));
  return !isa<ConstantExpr>(C) || isa<AddrSpaceCastOperator>(C);
}

static bool hasLongTable(const Constant *C) {
  if (!isa<ConstantAggregate>(C))
    return false;
  if (C->getNumOperands() > MostFields)
    return C->needsRelocation();
  return any_of(C->operands(), [](const Value *Field) {
    return hasLongTable(cast<Constant>(Field));
  });
}

namespace {
/// Collects the fields of a packed struct, in order of offset.
class Packer {
public:
  explicit Packer(const Module &M)
      : DL(M.getDataLayout()), Context(M.getContext()) {}

  Constant *pack(Constant *C) {
    add(C, 0);
    flushUpTo(DL.getTypeAllocSize(C->getType()));
    while (Fields.size() > 1) {
      SmallVector<Constant *> Groups;
      for (size_t At = 0; At < Fields.size(); At += MostFields)
        Groups.push_back(ConstantStruct::getAnon(
            Context, ArrayRef(Fields).drop_front(At).take_front(MostFields),
            /*Packed=*/true));
      Fields = std::move(Groups);
    }
    assert(!Fields.empty() && "what has no bytes is null or undefined");
    return Fields.front();
  }

private:
  void flushUpTo(uint64_t Offset) {
    assert(Offset >= Flushed && "fields must come in order of offset");
    Bytes.resize(Offset - Flushed);
    if (!Bytes.empty())
      Fields.push_back(ConstantDataArray::get(Context, Bytes));
    Bytes.clear();
    Flushed = Offset;
  }

  /// The bits of a number, or of a vector of numbers.
  std::optional<APInt> bitsOf(Constant *C) const {
    APInt Bits(DL.getTypeSizeInBits(C->getType()), 0);
    if (isa<UndefValue>(C))
      return Bits;
    if (auto *Vector = dyn_cast<FixedVectorType>(C->getType())) {
      for (unsigned Lane : seq(Vector->getNumElements())) {
        Constant *Element = C->getAggregateElement(Lane);
        std::optional<APInt> Part = Element ? bitsOf(Element) : std::nullopt;
        if (!Part)
          return std::nullopt;
        Bits.insertBits(*Part, Lane * Part->getBitWidth());
      }
      return Bits;
    }
    if (auto *Integer = dyn_cast<ConstantInt>(C))
      return Integer->getValue();
    if (auto *Float = dyn_cast<ConstantFP>(C))
      return Float->getValue().bitcastToAPInt();
    return std::nullopt;
  }

  void add(Constant *C, uint64_t Offset) {
    C = plainAddress(C, DL);
    Type *T = C->getType();
    if (C->isNullValue() || isa<UndefValue>(C))
      return;
    if (auto *Struct = dyn_cast<StructType>(T)) {
      for (unsigned Field : seq(Struct->getNumElements()))
        add(C->getAggregateElement(Field),
            Offset + DL.getStructLayout(Struct)->getElementOffset(Field));
    } else if (auto Bits = T->isArrayTy() ? std::nullopt : bitsOf(C)) {
      uint64_t Size = DL.getTypeStoreSize(T);
      Bytes.resize(Offset - Flushed + Size);
      StoreIntToMemory(Bits->zext(Size * 8), &Bytes[Offset - Flushed], Size);
    } else if (isa<ConstantAggregate, ConstantDataSequential>(C)) {
      uint64_t Stride = DL.getTypeAllocSize(T->getContainedType(0));
      for (unsigned Index = 0; C->getAggregateElement(Index); ++Index)
        add(C->getAggregateElement(Index), Offset + (Index * Stride));
    } else {
      flushUpTo(Offset);
      Fields.push_back(C);
      Flushed += DL.getTypeAllocSize(T);
    }
  }

  const DataLayout &DL;
  LLVMContext &Context;
  SmallVector<Constant *> Fields;
  SmallVector<uint8_t> Bytes; ///< From offset Flushed on.
  uint64_t Flushed = 0;
};
} // namespace

void legalizeVariables(Module &M, PassContext &) {
  const DataLayout &DL = M.getDataLayout();
  for (GlobalVariable &GV : M.globals()) {
    Type *T = GV.getValueType();
    if (!T->isSized() || isLLVMList(GV) ||
        (isLegal(T) && !T->isEmptyTy() &&
         (!GV.hasInitializer() || (hasPlainAddresses(GV.getInitializer()) &&
                                   !hasLongTable(GV.getInitializer())))))
      continue;
    GV.setAlignment(DL.getPreferredAlign(&GV));
    // An empty definition takes a byte; an empty declaration has any size.
    Type *Bytes = ArrayType::get(
        Type::getInt8Ty(M.getContext()),
        std::max<uint64_t>(DL.getTypeAllocSize(T), GV.hasInitializer()));
    Constant *Old = GV.hasInitializer() ? GV.getInitializer() : nullptr;
    if (!Old || isa<UndefValue>(Old))
      GV.replaceInitializer(UndefValue::get(Bytes));
    else if (Old->isNullValue())
      GV.replaceInitializer(Constant::getNullValue(Bytes));
    else
      GV.replaceInitializer(Packer(M).pack(Old));
    if (!Old)
      GV.setInitializer(nullptr);
  }
}

} // namespace ptxforge
