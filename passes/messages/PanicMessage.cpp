// rustc encodes a format as a template: pieces of text, each after its length,
// and placeholders. Beside it goes an array that has the address of each value
// and of its formatter. Both are read here from the code before the panic,
// which no optimizer may have seen.

#include "passes/messages/PanicMessage.h"
#include "passes/messages/CrateItems.h"
#include "support/Demangle.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

// The other half is in runtime/device/rust/ptxforge/src/panic.rs.
static constexpr char UnsignedMark = '\xf8', SignedMark = '\xf9',
                      StringMark = '\xfa';

/// Null unless \p Address is a variable, or a constant, that was last written
/// on the one way to \p Before.
Value *PanicMessage::storedAt(Value *Address, int64_t Offset, Type *T,
                              Instruction &Before) {
  const DataLayout &DL = Panic.getDataLayout();
  auto Split = [&](Value *Pointer) {
    int64_t At = 0;
    Value *Base = GetPointerBaseWithConstantOffset(Pointer, At, DL);
    return std::pair(Base, At);
  };
  auto [Base, At] = Split(Address);
  At += Offset;
  if (auto *Table = dyn_cast<Constant>(Base))
    return ConstantFoldLoadFromConstPtr(Table, T, APInt(64, At, true), DL);
  auto *Slot = dyn_cast<AllocaInst>(Base);
  if (!Slot)
    return nullptr;
  Scaffolding.insert(Slot);

  constexpr unsigned MaxSteps = 1000;
  auto Size = static_cast<int64_t>(DL.getTypeStoreSize(T));
  Instruction *I = &Before;
  for (unsigned Step = 0; Step < MaxSteps; ++Step) {
    if (Instruction *Previous = I->getPrevNode())
      I = Previous;
    else if (BasicBlock *Above = I->getParent()->getSinglePredecessor())
      I = Above->getTerminator();
    else
      return nullptr;
    auto *Store = dyn_cast<StoreInst>(I);
    auto *Copy = dyn_cast<MemCpyInst>(I);
    if (!Store && !Copy) {
      if (isa<CallBase>(I) && any_of(I->operands(), [&](Value *Operand) {
            return getUnderlyingObject(Operand) == Slot;
          }))
        return nullptr;
      continue;
    }
    auto [To, Start] =
        Split(Store ? Store->getPointerOperand() : Copy->getRawDest());
    if (To != Slot)
      continue;
    if (Store && Start == At) {
      Value *Stored = Store->getValueOperand();
      return Stored->getType() == T ? origin(Stored) : nullptr;
    }
    auto *Length = Copy ? dyn_cast<ConstantInt>(Copy->getLength()) : nullptr;
    if (Length && Start <= At && At + Size <= Start + Length->getSExtValue())
      return storedAt(Copy->getRawSource(), At - Start, T, *Copy);
  }
  return nullptr;
}

/// What \p V is a copy of.
Value *PanicMessage::origin(Value *V) {
  Value *Source = nullptr;
  if (auto *Load = dyn_cast<LoadInst>(V))
    Source = storedAt(Load->getPointerOperand(), 0, V->getType(), *Load);
  else if (auto *Field = dyn_cast<ExtractValueInst>(V))
    if (Value *Inserted = FindInsertedValue(Field->getAggregateOperand(),
                                            Field->getIndices()))
      Source = origin(Inserted);
  return Source ? Source : V;
}

void PanicMessage::addText(StringRef More) {
  for (char C : More) {
    C = C == '\n' || C == '\0' ? ' ' : C;
    Text += C;
  }
}

bool PanicMessage::addString(Value *Start, Value *Length) {
  if (Values.size() + 2 > MaxValues)
    return false;
  Text += StringMark;
  append_values(Values,
                IRBuilder<>(&Panic).CreatePtrToInt(Start, Length->getType()),
                Length);
  return true;
}

/// Of a type such as `u8`; 0 for one that is no integer of up to 64 bits.
static unsigned bitsOfInteger(StringRef Type) {
  unsigned Bits = 64;
  return (Type.consume_front("u") || Type.consume_front("i")) &&
                 (Type == "size" || to_integer(Type, Bits, 10)) && Bits <= 64
             ? Bits
             : 0;
}

bool PanicMessage::addValue(Value *Address, StringRef Type) {
  StringRef Referent = Type.ltrim('&');
  size_t Depth = Type.size() - Referent.size();
  unsigned Bits = bitsOfInteger(Referent);
  bool IsString = Referent == "str" && Depth > 0;
  if ((!Bits && !IsString) || Values.size() + 1 + IsString > MaxValues)
    return false;
  IRBuilder<> B(&Panic);
  for (; Depth > IsString; --Depth)
    Address = B.CreateLoad(B.getPtrTy(), Address);
  if (IsString) {
    Value *Start = B.CreateLoad(B.getPtrTy(), Address);
    return addString(
        Start,
        B.CreateLoad(B.getInt64Ty(), B.CreatePtrAdd(Address, B.getInt64(8))));
  }
  bool IsSigned = Referent.starts_with('i');
  Text += IsSigned ? SignedMark : UnsignedMark;
  Values.push_back(B.CreateIntCast(B.CreateLoad(B.getIntNTy(Bits), Address),
                                   B.getInt64Ty(), IsSigned));
  return true;
}

bool PanicMessage::addArgument(Value *Arguments, unsigned Index) {
  auto Word = [&](int64_t Which) {
    return storedAt(Arguments, (2 * int64_t(Index) + Which) * 8,
                    Arguments->getType(), Panic);
  };
  Value *Address = Word(0);
  auto *Method = dyn_cast_or_null<Function>(Word(1));
  std::optional<Formatter> Known = Method ? asFormatter(*Method) : std::nullopt;
  // Debug would put a string in quotes.
  return Address && Known &&
         (Known->Trait == "Display" ||
          (Known->Trait == "Debug" && !Known->Type.ends_with("str"))) &&
         addValue(Address, Known->Type);
}

void PanicMessage::addTemplate(StringRef Template, Value *Arguments) {
  enum : uint8_t { LongText = 0x80, Placeholder = 0xc0 };
  enum : uint8_t { Flags = 1, Width = 2, Precision = 4, Position = 8 };
  auto Take = [&](size_t Count) {
    StringRef Taken = Template.take_front(Count);
    Template = Template.substr(Count);
    return Taken;
  };
  auto Number = [&](size_t Bytes) {
    unsigned Sum = 0;
    for (uint8_t Byte : reverse(Take(Bytes)))
      Sum = Sum << 8 | Byte;
    return Sum;
  };
  unsigned Index = 0;
  for (unsigned Head = Number(1); Head; Head = Number(1)) {
    if (Head < Placeholder) {
      addText(Take(Head == LongText ? Number(2) : Head));
      continue;
    }
    Take((Head & Flags ? 4 : 0) + (Head & Width ? 2 : 0) +
         (Head & Precision ? 2 : 0));
    if (Head & Position)
      Index = Number(2);
    if (!addArgument(Arguments, Index++))
      Text += "{}";
  }
}

void PanicMessage::addArguments(Value *Template, Value *Rest) {
  Template = origin(Template);
  Rest = origin(Rest);
  StringRef Bytes;
  bool IsKnown = getConstantStringInfo(Template, Bytes, /*TrimAtNul=*/false);
  if (IsKnown && isa<AllocaInst, GlobalVariable>(Rest))
    return addTemplate(Bytes, Rest);

  // For a plain string, the second word is twice its length, plus one.
  IRBuilder<> B(&Panic);
  Value *Word = B.CreatePtrToInt(Rest, B.getInt64Ty());
  if (auto *Folded = dyn_cast<Constant>(Word))
    Word = ConstantFoldConstant(Folded, Panic.getDataLayout());
  if (auto *Fixed = dyn_cast<ConstantInt>(Word); Fixed && IsKnown)
    return Fixed->getValue()[0]
               ? addText(Bytes.take_front(Fixed->getZExtValue() / 2))
               : addTemplate(Bytes, Rest);
  if (!addString(Template,
                 B.CreateSelect(B.CreateTrunc(Word, B.getInt1Ty()),
                                B.CreateLShr(Word, 1), B.getInt64(0))))
    Text += "{}";
}

void PanicMessage::addAssertion() {
  auto *Kind = dyn_cast<ConstantInt>(origin(Panic.getArgOperand(0)));
  Text = Kind && Kind->isOne() ? "assertion `left != right` failed"
                               : "assertion `left == right` failed";
  std::string Name = displayName(Panic.getCalledOperand()->getName());
  auto [Left, Right] =
      StringRef(Name).split("::<").second.rtrim('>').split(", ");
  if (bitsOfInteger(Left.ltrim('&')) && bitsOfInteger(Right.ltrim('&'))) {
    Text += " (left: ";
    addValue(Panic.getArgOperand(1), Left);
    Text += ", right: ";
    addValue(Panic.getArgOperand(2), Right);
    Text += ")";
  }
  // These two come before the place. The first is null for no message.
  unsigned Last = Panic.arg_size() - 1;
  if (isa<GlobalVariable>(origin(Panic.getArgOperand(Last - 2)))) {
    Text += ": ";
    addArguments(Panic.getArgOperand(Last - 2), Panic.getArgOperand(Last - 1));
  }
}

} // namespace ptxforge
