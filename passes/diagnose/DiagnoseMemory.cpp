// Reports what ptxas would refuse about variables and parameters: too much of
// a scarce memory, a store to constant memory, or an initializer that PTX
// cannot write down. Raises the PTX version where a later one is enough.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "support/Demangle.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace ptxforge {

static constexpr uint64_t KiB = 1024;
static constexpr uint64_t MaxConstantBytes = 64 * KiB;
static constexpr uint64_t MaxParamBytes = 32764;

static uint64_t sizeOf(const GlobalVariable &GV) {
  return GV.getDataLayout().getTypeAllocSize(GV.getValueType());
}

static bool isDefinedIn(const GlobalValue &GV, unsigned Space) {
  return isa<GlobalVariable>(GV) && GV.getAddressSpace() == Space &&
         !GV.isDeclaration();
}

static void diagnoseTotal(SmallVector<GlobalVariable *> Variables,
                          uint64_t Limit, const Twine &User, StringRef Memory,
                          StringRef Remedy, Diagnostics &Diag) {
  uint64_t Total = 0;
  for (GlobalVariable *GV : Variables)
    Total =
        alignTo(Total, GV->getDataLayout().getPreferredAlign(GV)) + sizeOf(*GV);
  if (Total <= Limit)
    return;
  sort(Variables, [](GlobalVariable *A, GlobalVariable *B) {
    return std::pair(sizeOf(*B), A->getName()) <
           std::pair(sizeOf(*A), B->getName());
  });
  std::string Notes;
  for (GlobalVariable *GV : ArrayRef(Variables).take_front(5))
    Notes += note(Twine(sizeOf(*GV)) + " bytes: " + nameAndFile(*GV));
  const GlobalVariable &Largest = *Variables.front();
  Diag.error(User + " uses " + Twine(Total) + " bytes of " + Memory +
             " memory; the limit is " + Twine(Limit) + " (" +
             Twine(Limit / KiB) + " KiB)" + Notes +
             Locator(*Largest.getParent()).describeUsers(Largest) +
             help(Remedy));
}

static void diagnoseShared(Module &M, PassContext &Ctx) {
  uint64_t Limit = Ctx.TheTarget.gpu().maxStaticSharedBytes(), Bound = 0;
  GlobalSet Leads;
  for (GlobalVariable &GV : M.globals())
    if (isDefinedIn(GV, ADDRESS_SPACE_SHARED)) {
      Bound += sizeOf(GV) + M.getDataLayout().getPreferredAlign(&GV).value();
      Leads.insert(&GV);
    }
  if (Bound <= Limit)
    return;
  // Each kernel's search stays within what leads to shared memory.
  for (size_t Next = 0; Next < Leads.size(); ++Next)
    for (const Value *User : usersOf(*Leads[Next])) {
      const auto *I = dyn_cast<Instruction>(User);
      Leads.insert(const_cast<GlobalValue *>(I ? I->getFunction()
                                               : cast<GlobalValue>(User)));
    }
  for (Function &Kernel : M) {
    if (!isKernel(Kernel))
      continue;
    GlobalSet Reached;
    Reached.insert(&Kernel);
    for (size_t Next = 0; Next < Reached.size(); ++Next)
      for (GlobalValue *GV : referencesOf(*Reached[Next]))
        if (Leads.contains(GV))
          Reached.insert(GV);
    SmallVector<GlobalVariable *> Used;
    for (GlobalValue *GV : Reached)
      if (isDefinedIn(*GV, ADDRESS_SPACE_SHARED))
        Used.push_back(cast<GlobalVariable>(GV));
    diagnoseTotal(Used, Limit, nameAndFile(Kernel), "static shared",
                  "use less, or use dynamic shared memory, which may be larger",
                  Ctx.Diag);
  }
}

static const Value *writtenPointer(const Instruction &I) {
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return Store->getPointerOperand();
  if (const auto *Call = dyn_cast<AnyMemIntrinsic>(&I))
    return Call->getRawDest();
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(I) ? I.getOperand(0) : nullptr;
}

void diagnoseConstantStores(Module &M, PassContext &Ctx) {
  Locator Where(M);
  for (Instruction *I : findInstructions(M, writtenPointer)) {
    const Value *Pointer = writtenPointer(*I);
    const Value *Object = getUnderlyingObject(Pointer, /*MaxLookup=*/0);
    if (Object->getType()->getPointerAddressSpace() == ADDRESS_SPACE_CONST ||
        Pointer->getType()->getPointerAddressSpace() == ADDRESS_SPACE_CONST)
      Ctx.Diag.error(
          "device code stores to constant memory" +
          (isa<GlobalValue>(Object) ? ": " + displayName(Object->getName())
                                    : "") +
          Where.describe(*I) +
          help("only the host can write it; use an ordinary static for data "
               "that kernels change"));
  }
}

static void diagnoseConstant(Module &M, PassContext &Ctx) {
  SmallVector<GlobalVariable *> Variables;
  for (GlobalVariable &GV : M.globals())
    if (isDefinedIn(GV, ADDRESS_SPACE_CONST))
      Variables.push_back(&GV);
  diagnoseTotal(Variables, MaxConstantBytes, "the module", "constant",
                "leave the larger tables in global memory", Ctx.Diag);
  if (!Variables.empty())
    diagnoseConstantStores(M, Ctx);
}

static uint64_t paramBytes(const Function &Kernel) {
  const DataLayout &DL = Kernel.getDataLayout();
  uint64_t Total = 0;
  for (const Argument &Arg : Kernel.args()) {
    Type *T = Arg.hasByValAttr() ? Arg.getParamByValType() : Arg.getType();
    Align Alignment = DL.getABITypeAlign(T);
    if (Arg.hasByValAttr())
      Alignment = std::max(Alignment, Arg.getParamAlign().valueOrOne());
    Total = alignTo(Total, Alignment) + DL.getTypeAllocSize(T);
  }
  return Total;
}

static void diagnoseParams(Function &Kernel, PassContext &Ctx) {
  uint64_t Total = paramBytes(Kernel);
  if (Total > MaxParamBytes)
    Ctx.Diag.error(nameAndFile(Kernel) + " takes " + Twine(Total) +
                   " bytes of parameters; the limit is " +
                   Twine(MaxParamBytes) +
                   help("pass the large ones through a pointer"));
  else if (Total > MaxSmallParamBytes)
    Ctx.TheTarget.require(
        {81}, "a kernel with " + Twine(Total) + " bytes of parameters",
        note("in " + nameAndFile(Kernel)));
}

void diagnoseExcessParams(Module &M, PassContext &Ctx) {
  for (Function &F : M)
    if (isKernel(F) && !F.hasLocalLinkage() && paramBytes(F) > MaxParamBytes)
      diagnoseParams(F, Ctx);
}

/// Whether \p C is a number, a function, or a variable's address plus a number.
static bool isExpressible(const Constant *C, const DataLayout &DL) {
  bool HasOffset = false;
  while (const auto *Expr = dyn_cast<ConstantExpr>(C)) {
    bool AddsNumber =
        (isa<GEPOperator>(Expr) || Expr->getOpcode() == Instruction::Add) &&
        all_of(drop_begin(Expr->operands()), IsaPred<ConstantInt>);
    if ((!AddsNumber && !Expr->isCast()) ||
        DL.getTypeSizeInBits(Expr->getType()) != 64)
      return false;
    HasOffset |= AddsNumber;
    C = Expr->getOperand(0);
  }
  return isa<GlobalValue, ConstantData>(C) && !(HasOffset && isa<Function>(C));
}

/// Calls \p Visit on each part of \p C that only the loader can compute.
static void
forEachAddress(const Constant *C, uint64_t Offset, const DataLayout &DL,
               function_ref<void(const Constant *, uint64_t)> Visit) {
  if (isa<ConstantData>(C))
    return;
  if (!isa<ConstantAggregate>(C))
    return Visit(C, Offset);
  auto *Struct = dyn_cast<StructType>(C->getType());
  for (auto [Index, Field] : enumerate(C->operands()))
    forEachAddress(
        cast<Constant>(Field),
        Offset + (Struct ? DL.getStructLayout(Struct)->getElementOffset(Index)
                         : Index * DL.getTypeAllocSize(Field->getType())),
        DL, Visit);
}

static void diagnoseVariable(GlobalVariable &GV, Locator &Where,
                             PassContext &Ctx) {
  if (!is_contained<unsigned>({ADDRESS_SPACE_GENERIC, ADDRESS_SPACE_GLOBAL,
                               ADDRESS_SPACE_SHARED, ADDRESS_SPACE_CONST},
                              GV.getAddressSpace()))
    return Ctx.Diag.error(displayName(GV.getName()) + " is in address space " +
                          Twine(GV.getAddressSpace()) +
                          ", where PTX has no static variables" +
                          Where.describe(GV, "defined as") +
                          help("use global, shared or constant memory"));
  if (!GV.hasInitializer())
    return;
  const DataLayout &DL = GV.getDataLayout();
  bool Expressible = true, Packed = false;
  forEachAddress(GV.getInitializer(), 0, DL,
                 [&](const Constant *C, uint64_t Offset) {
                   Expressible &= isExpressible(C, DL);
                   Packed |= Offset % 8 != 0 || sizeOf(GV) % 8 != 0;
                 });
  constexpr PtxVersion MaskOperator{71};
  if (!Expressible)
    Ctx.Diag.error("the initializer of " + displayName(GV.getName()) +
                   " computes with addresses, which PTX cannot" +
                   Where.describe(GV, "defined as") +
                   help("store whole pointers, or compute the value at run "
                        "time"));
  else if (Packed && Ctx.TheTarget.ptx() < MaskOperator)
    Ctx.TheTarget.require(MaskOperator, "a pointer in a packed static",
                          Where.describe(GV));
}

void diagnoseMemory(Module &M, PassContext &Ctx) {
  Locator Where(M);
  for (GlobalVariable &GV : M.globals())
    if (!isLLVMList(GV))
      diagnoseVariable(GV, Where, Ctx);
  diagnoseShared(M, Ctx);
  diagnoseConstant(M, Ctx);
  for (Function &F : M)
    if (isKernel(F))
      diagnoseParams(F, Ctx);
}

} // namespace ptxforge
