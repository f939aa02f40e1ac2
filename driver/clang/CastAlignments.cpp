// `*(float4 *)&tile[i]` is how CUDA C++ asks for one access of 16 bytes. Clang
// keeps the alignment of what was cast, if that is a variable or the cast is to
// a reference, and so accesses it in pieces. It does not look through a unary
// plus, so one is put under each cast to a type of greater alignment.

#include "driver/clang/CastAlignments.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/ExprCXX.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace clang;

namespace ptxforge {

static CharUnits alignmentOf(QualType Type, const ASTContext &Context) {
  return Type.isNull() || Type->isIncompleteType() || !Type->isObjectType()
             ? CharUnits::One()
             : Context.getTypeAlignInChars(Type);
}

static void hideOperand(ExplicitCastExpr &Cast, const ASTContext &Context) {
  bool ToReference = Cast.getCastKind() == CK_LValueBitCast;
  if (!ToReference && Cast.getCastKind() != CK_BitCast)
    return;
  auto Accessed = [&](const Expr *E) {
    return ToReference ? E->getType() : E->getType()->getPointeeType();
  };
  Expr *Operand = Cast.getSubExpr();
  // Such a cast may be part of a constant expression, in this form alone.
  if (Operand->getType()->isVoidPointerType() && !ToReference)
    return;
  if (!(ToReference
            ? Operand->isLValue() && Operand->isOrdinaryOrBitFieldObject()
            : Operand->getType()->isPointerType()) ||
      alignmentOf(Accessed(&Cast), Context) <=
          alignmentOf(Accessed(Operand), Context))
    return;

  auto Apply = [&](UnaryOperatorKind Operator, QualType Type) {
    Operand = UnaryOperator::Create(
        Context, Operand, Operator, Type,
        Operator == UO_Deref ? VK_LValue : VK_PRValue, OK_Ordinary,
        Cast.getExprLoc(), /*CanOverflow=*/false, FPOptionsOverride());
  };
  QualType Pointer = Context.getPointerType(Accessed(&Cast));
  if (ToReference)
    Apply(UO_AddrOf, Context.getPointerType(Operand->getType()));
  Operand = ImplicitCastExpr::Create(Context, Pointer, CK_BitCast, Operand,
                                     nullptr, VK_PRValue, FPOptionsOverride());
  Apply(UO_Plus, Pointer);
  if (ToReference)
    Apply(UO_Deref, Cast.getType());
  Cast.setSubExpr(Operand);
}

/// An instance of a template comes by itself, so no template is changed.
static void findCasts(Decl *D) {
  if (D->isInvalidDecl() || D->isTemplated())
    return;
  if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(D))
    llvm::for_each(cast<DeclContext>(D)->decls(), findCasts);
  const auto *Function = dyn_cast<FunctionDecl>(D);
  if (!Function || !Function->doesThisDeclarationHaveABody())
    return;
  SmallVector<Stmt *> Pending = {Function->getBody()};
  while (!Pending.empty()) {
    Stmt *S = Pending.pop_back_val();
    if (auto *Lambda = dyn_cast_or_null<LambdaExpr>(S)) {
      findCasts(Lambda->getCallOperator());
    } else if (S) {
      llvm::append_range(Pending, S->children());
      if (auto *Cast = dyn_cast<ExplicitCastExpr>(S);
          Cast && !Cast->isInstantiationDependent())
        hideOperand(*Cast, D->getASTContext());
    }
  }
}

std::unique_ptr<ASTConsumer> trustCastAlignments() {
  struct Rewriter : ASTConsumer {
    bool HandleTopLevelDecl(DeclGroupRef Group) override {
      llvm::for_each(Group, findCasts);
      return true;
    }
    // These were rewritten as they were precompiled, and may stay unread.
    void HandleInterestingDecl(DeclGroupRef) override {}
  };
  return std::make_unique<Rewriter>();
}

static void alignObject(llvm::Value *Pointer, llvm::MaybeAlign Claimed) {
  llvm::Value *Object = llvm::getUnderlyingObject(Pointer, /*MaxLookup=*/0);
  llvm::Align Wanted = Claimed.valueOrOne();
  if (auto *Slot = dyn_cast<llvm::AllocaInst>(Object))
    Slot->setAlignment(std::max(Slot->getAlign(), Wanted));
  auto *Variable = dyn_cast<llvm::GlobalVariable>(Object);
  if (Variable && Variable->getAlign() && *Variable->getAlign() < Wanted &&
      (!Variable->isDeclaration() ||
       Variable->getAddressSpace() == llvm::NVPTXAS::ADDRESS_SPACE_SHARED))
    Variable->setAlignment(Wanted);
}

/// The cast may also be in a function that is handed a local array.
static void alignForCallees(llvm::AllocaInst &Slot) {
  constexpr llvm::Align WidestAccess = llvm::Align::Constant<16>();
  if (auto Size = Slot.getAllocationSize(Slot.getDataLayout());
      Size && Slot.getAllocatedType()->isAggregateType())
    alignObject(&Slot, llvm::commonAlignment(WidestAccess, *Size));
}

void alignForAccesses(llvm::Module &M) {
  for (llvm::Function &F : M) {
    for (llvm::Instruction &I : instructions(F)) {
      if (auto *Slot = dyn_cast<llvm::AllocaInst>(&I))
        alignForCallees(*Slot);
      if (llvm::Value *Pointer = getLoadStorePointerOperand(&I))
        alignObject(Pointer, getLoadStoreAlignment(&I));
      if (auto *Write = dyn_cast<llvm::MemIntrinsic>(&I))
        alignObject(Write->getRawDest(), Write->getDestAlign());
      if (auto *Copy = dyn_cast<llvm::MemTransferInst>(&I))
        alignObject(Copy->getRawSource(), Copy->getSourceAlign());
    }
  }
}

} // namespace ptxforge
