// The key of a part could always be the hash of its bitcode, but writing that
// for every part would be the larger half of a link that finds them all in the
// cache. LLVM's StructuralHash leaves out too much, such as flags and metadata.
//
// So this spells the IR out as a list of words, which it hashes. A type, a
// constant or a node gets a number when it is first met, and is spelled once.
// Whatever is not named here makes the fingerprint incomplete, and the bitcode
// serves in its place. Under --verify-each, every hit is checked against that.

#include "linker/parts/Fingerprint.h"
#include "support/LinkCache.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace ptxforge {
namespace {
/// Most of what tells two instructions of one opcode apart is in these bits:
/// the predicate, the alignment, the ordering, the calling convention.
struct ValueBits : Value {
  static unsigned of(const Value &V) {
    return (V.*&ValueBits::getSubclassDataFromValue)();
  }
};
} // namespace

void Fingerprint::addText(StringRef Text) {
  add(Text.size());
  size_t Start = Words.size();
  Words.resize(Start + divideCeil(Text.size(), sizeof(uint64_t)));
  copy(Text, reinterpret_cast<char *>(Words.data() + Start));
}

/// Returns whether \p Thing is new, and so has yet to be spelled.
bool Fingerprint::addIdentity(const void *Thing) {
  if (!Thing) {
    add(0);
    return false;
  }
  auto [Entry, IsNew] = Identities.try_emplace(Thing, Identities.size() + 1);
  add(Entry->second);
  return IsNew;
}

void Fingerprint::addType(const Type *T) {
  if (!addIdentity(T))
    return;
  add(T->getTypeID());
  if (const auto *Struct = dyn_cast<StructType>(T)) {
    if (Struct->hasName())
      NamedStructs.push_back(const_cast<StructType *>(Struct));
    Words.append({Struct->isPacked(), Struct->isLiteral(), Struct->isOpaque()});
  } else if (T->isArrayTy()) {
    add(T->getArrayNumElements());
  } else if (const auto *Vector = dyn_cast<FixedVectorType>(T)) {
    add(Vector->getNumElements());
  } else if (T->isPointerTy()) {
    add(T->getPointerAddressSpace());
  } else if (T->isFunctionTy()) {
    add(T->isFunctionVarArg());
  } else if (T->isIntegerTy()) {
    add(T->getIntegerBitWidth());
  } else {
    IsComplete &= T->isFloatingPointTy() || T->isVoidTy() || T->isLabelTy() ||
                  T->isMetadataTy() || T->isTokenTy();
  }
  add(T->getNumContainedTypes());
  for (const Type *Member : T->subtypes())
    addType(Member);
}

void Fingerprint::addAttributes(const AttributeSet &Set) {
  add(Set.getNumAttributes());
  for (Attribute A : Set) {
    if (!addIdentity(A.getRawPointer()))
      continue;
    add(A.isStringAttribute() ? Attribute::None : A.getKindAsEnum());
    if (A.isTypeAttribute())
      addType(A.getValueAsType());
    else if (A.isIntAttribute())
      add(A.getValueAsInt());
    else if (!A.isEnumAttribute())
      addText(A.getAsString());
  }
}

void Fingerprint::addAttributes(const AttributeList &List) {
  if (!addIdentity(List.getRawPointer()))
    return;
  add(List.getNumAttrSets());
  for (const AttributeSet &Set : List)
    addAttributes(Set);
}

void Fingerprint::addMetadata(const Metadata *MD) {
  if (addIdentity(MD))
    PendingMetadata.push_back(MD);
}

void Fingerprint::addValue(const Value *V) {
  if (isa_and_nonnull<Instruction, BasicBlock, Argument>(V))
    return add(~uint64_t(Locals.try_emplace(V, Locals.size()).first->second));
  if (!addIdentity(V))
    return;
  add(V->getValueID());
  addType(V->getType());
  if (const auto *C = dyn_cast<Constant>(V)) {
    PendingConstants.push_back(C);
  } else if (const auto *Wrapper = dyn_cast<MetadataAsValue>(V)) {
    addMetadata(Wrapper->getMetadata());
  } else {
    const auto *Asm = cast<InlineAsm>(V);
    addType(Asm->getFunctionType());
    addText(Asm->getAsmString());
    addText(Asm->getConstraintString());
    Words.append({Asm->hasSideEffects(), Asm->isAlignStack(), Asm->canThrow(),
                  static_cast<uint64_t>(Asm->getDialect())});
  }
}

void Fingerprint::expand(const Constant &C) {
  if (const auto *GO = dyn_cast<GlobalObject>(&C)) {
    Globals.insert(const_cast<GlobalObject *>(GO));
    return addText(GO->getName());
  }
  auto AddBits = [&](const APInt &Bits) {
    Words.append(Bits.getRawData(), Bits.getRawData() + Bits.getNumWords());
  };
  if (const auto *Integer = dyn_cast<ConstantInt>(&C)) {
    AddBits(Integer->getValue());
  } else if (const auto *Float = dyn_cast<ConstantFP>(&C)) {
    AddBits(Float->getValue().bitcastToAPInt());
  } else if (const auto *Data = dyn_cast<ConstantDataSequential>(&C)) {
    addText(wideHash(Data->getRawDataValues()));
  } else if (const auto *Expr = dyn_cast<ConstantExpr>(&C)) {
    Words.append({Expr->getOpcode(), Expr->getRawSubclassOptionalData()});
    const auto *Address = dyn_cast<GEPOperator>(Expr);
    if (Address)
      addType(Address->getSourceElementType());
    IsComplete &=
        Address ? !Address->getInRange()
                : Expr->isCast() || Instruction::isBinaryOp(Expr->getOpcode());
  } else {
    IsComplete &= isa<ConstantAggregate, ConstantAggregateZero, UndefValue,
                      ConstantPointerNull>(C);
  }
  add(C.getNumOperands());
  for (const Value *Operand : C.operand_values())
    addValue(Operand);
}

void Fingerprint::expand(const Metadata &MD) {
  add(MD.getMetadataID());
  if (const auto *Text = dyn_cast<MDString>(&MD))
    return addText(Text->getString());
  if (const auto *Wrapper = dyn_cast<ConstantAsMetadata>(&MD))
    return addValue(Wrapper->getValue());
  IsComplete &= isa<MDTuple>(MD);
  if (const auto *List = dyn_cast<DIArgList>(&MD))
    for (const Metadata *Argument : List->getArgs())
      addMetadata(Argument);
  if (const auto *Unit = dyn_cast<DICompileUnit>(&MD))
    DebugUnits.insert(const_cast<DICompileUnit *>(Unit));
  if (const auto *Node = dyn_cast<MDNode>(&MD)) {
    Words.append({Node->isDistinct(), Node->getNumOperands()});
    for (const Metadata *Operand : Node->operands())
      addMetadata(Operand);
  }
}

/// What an instruction holds beside its bits and its operands.
void Fingerprint::addDetails(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallInst>(&I)) {
    addType(Call->getFunctionType());
    addAttributes(Call->getAttributes());
    add(Call->getNumOperandBundles());
    for (const CallBase::BundleOpInfo &Bundle : Call->bundle_op_infos()) {
      addText(Bundle.Tag->getKey());
      Words.append({Bundle.Begin, Bundle.End});
    }
  } else if (const auto *Address = dyn_cast<GetElementPtrInst>(&I)) {
    addType(Address->getSourceElementType());
  } else if (const auto *Slot = dyn_cast<AllocaInst>(&I)) {
    addType(Slot->getAllocatedType());
  } else if (const auto *Phi = dyn_cast<PHINode>(&I)) {
    for (const BasicBlock *From : Phi->blocks())
      addValue(From);
  } else if (const auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
    add(Extract->getNumIndices());
    append_range(Words, Extract->indices());
  } else if (const auto *Insert = dyn_cast<InsertValueInst>(&I)) {
    add(Insert->getNumIndices());
    append_range(Words, Insert->indices());
  } else if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
    addValue(Shuffle->getShuffleMaskForBitcode());
  } else if (const auto *Switch = dyn_cast<SwitchInst>(&I)) {
    for (const auto &Case : Switch->cases())
      addValue(Case.getCaseValue());
  } else if (I.isAtomic()) {
    addText(I.getContext()
                .getSyncScopeName(getAtomicSyncScopeID(&I).value_or(0))
                .value_or(""));
  } else {
    IsComplete &=
        isa<LoadInst, StoreInst, BinaryOperator, CastInst, CmpInst, BranchInst,
            SelectInst, ReturnInst, UnreachableInst, UnaryOperator, FreezeInst,
            ExtractElementInst, InsertElementInst>(I);
  }
}

void Fingerprint::addInstruction(const Instruction &I) {
  add(uint64_t(I.getNumOperands()) << 32 | ValueBits::of(I) << 16 |
      I.getRawSubclassOptionalData() << 8 | I.getOpcode());
  addType(I.getType());
  if (!I.getType()->isVoidTy())
    addValue(&I);
  for (const Value *Operand : I.operand_values())
    addValue(Operand);
  addDetails(I);
  if (isa<FPMathOperator>(I)) {
    FastMathFlags Flags = I.getFastMathFlags();
    Words.append({Flags.allowReassoc(), Flags.noNaNs(), Flags.noInfs(),
                  Flags.noSignedZeros(), Flags.allowReciprocal(),
                  Flags.allowContract(), Flags.approxFunc()});
  }
  SmallVector<std::pair<unsigned, MDNode *>, 4> Attached;
  I.getAllMetadata(Attached);
  add(Attached.size());
  for (auto [Kind, Node] : Attached) {
    addKind(Kind, I);
    addMetadata(Node);
  }
  for (const DbgRecord &Record : I.getDbgRecordRange()) {
    addMetadata(Record.getDebugLoc().getAsMDNode());
    if (const auto *Variable = dyn_cast<DbgVariableRecord>(&Record)) {
      addMetadata(Variable->getRawLocation());
      addMetadata(Variable->getRawAddress());
      addMetadata(Variable->getRawVariable());
    }
  }
}

/// The number of a kind that LLVM does not know depends on the inputs.
void Fingerprint::addKind(unsigned Kind, const Value &Holder) {
  if (KindNames.empty())
    Holder.getContext().getMDKindNames(KindNames);
  if (addIdentity(KindNames[Kind].data()))
    addText(KindNames[Kind]);
}

void Fingerprint::addContents(const GlobalObject &GO) {
  IsComplete &= GO.getContext().shouldDiscardValueNames();
  addValue(&GO);
  SmallVector<std::pair<unsigned, MDNode *>, 4> Attached;
  GO.getAllMetadata(Attached);
  add(Attached.size());
  for (auto [Kind, Node] : Attached) {
    addKind(Kind, GO);
    addMetadata(Node);
  }
  add(GO.getNumOperands());
  for (const Value *Operand : GO.operand_values())
    addValue(Operand);
  const auto *F = dyn_cast<Function>(&GO);
  if (!F || F->isDeclaration())
    return add(0);
  IsComplete &= !F->getNumOperands();
  Locals.clear();
  for (const Argument &Arg : F->args())
    addValue(&Arg);
  for (const BasicBlock &BB : *F) {
    addValue(&BB);
    for (const Instruction &I : BB)
      addInstruction(I);
  }
  add(0);
}

void Fingerprint::addHeader(const GlobalObject &GO) {
  addText(GO.getName());
  addType(GO.getValueType());
  addText(GO.getSection());
  IsComplete &= !GO.hasPartition() && !GO.hasSanitizerMetadata();
  Words.append({GO.getValueID(), GO.getAddressSpace(), GO.getLinkage(),
                GO.getVisibility(), GO.getThreadLocalMode(), GO.isDSOLocal(),
                static_cast<uint64_t>(GO.getUnnamedAddr())});
  if (const auto *F = dyn_cast<Function>(&GO)) {
    IsComplete &= !F->hasGC();
    Words.append({F->getCallingConv(), encode(F->getAlign())});
    return addAttributes(F->getAttributes());
  }
  const auto &GV = cast<GlobalVariable>(GO);
  IsComplete &= !GV.getCodeModel();
  Words.append(
      {GV.isConstant(), GV.isExternallyInitialized(), encode(GV.getAlign())});
  addAttributes(GV.getAttributes());
}

std::optional<std::string> Fingerprint::finish() {
  while (!PendingConstants.empty() || !PendingMetadata.empty()) {
    if (PendingConstants.empty())
      expand(*PendingMetadata.pop_back_val());
    else
      expand(*PendingConstants.pop_back_val());
  }
  if (!IsComplete)
    return std::nullopt;
  return wideHash(StringRef(reinterpret_cast<const char *>(Words.data()),
                            Words.size_in_bytes()));
}

} // namespace ptxforge
