// Operators to which nvcc gives a value, and Clang none. The parser builds them
// with ActOnBinOp, and an instantiation with BuildBinOp.

#include "driver/clang/Wrap.h"
#include "clang/AST/Expr.h"
#include "clang/Sema/Sema.h"

using namespace clang;

namespace ptxforge {

PTXFORGE_WRAP(ExprResult(Sema &, Scope *, SourceLocation, tok::TokenKind,
                         Expr *, Expr *),
              onOperator, clangOnOperator,
              "_ZN5clang4Sema10ActOnBinOpEPNS_5ScopeENS_14SourceLocationENS_"
              "3tok9TokenKindEPNS_4ExprES7_");
PTXFORGE_WRAP(ExprResult(Sema &, Scope *, SourceLocation, BinaryOperatorKind,
                         Expr *, Expr *, bool),
              buildOperator, clangBuildOperator,
              "_ZN5clang4Sema10BuildBinOpEPNS_5ScopeENS_14SourceLocationENS_"
              "18BinaryOperatorKindEPNS_4ExprES6_b");

/// A shift by the whole width, as in `(1u << warpSize) - 1`, shifts every bit
/// out, as the instruction does.
static ExprResult clampShift(Sema &S, ExprResult Built) {
  auto *Shift = dyn_cast_or_null<BinaryOperator>(Built.get());
  if (!S.getLangOpts().CUDA || !Shift || !Shift->isShiftOp() ||
      Shift->isInstantiationDependent() || !Shift->getType()->isIntegerType())
    return Built;
  QualType Type = Shift->getType();
  unsigned Width = S.Context.getIntWidth(Type);
  Expr::EvalResult Count;
  if (!Shift->getRHS()->EvaluateAsInt(Count, S.Context) ||
      Count.Val.getInt() < Width)
    return Built;
  bool KeepsSign = Shift->getOpcode() == BO_Shr && Type->isSignedIntegerType();
  if (!KeepsSign)
    Shift->setOpcode(BO_And);
  Shift->setRHS(IntegerLiteral::Create(
      S.Context, llvm::APInt(Width, KeepsSign ? Width - 1 : 0), Type,
      Shift->getRHS()->getEndLoc()));
  return Built;
}

ExprResult onOperator(Sema &S, Scope *In, SourceLocation Where,
                      tok::TokenKind Kind, Expr *Left, Expr *Right) {
  // `pointer > 0` compares with null.
  if (S.getLangOpts().CUDA &&
      llvm::is_contained(
          {tok::less, tok::lessequal, tok::greater, tok::greaterequal}, Kind) &&
      Left->getType()->isPointerType() &&
      isa<IntegerLiteral, GNUNullExpr>(Right) &&
      Right->isNullPointerConstant(S.Context, Expr::NPC_NeverValueDependent))
    Right = S.ImpCastExprToType(Right, Left->getType().getUnqualifiedType(),
                                CK_NullToPointer)
                .get();
  return clampShift(S, clangOnOperator(S, In, Where, Kind, Left, Right));
}

ExprResult buildOperator(Sema &S, Scope *In, SourceLocation Where,
                         BinaryOperatorKind Kind, Expr *Left, Expr *Right,
                         bool IsFold) {
  return clampShift(
      S, clangBuildOperator(S, In, Where, Kind, Left, Right, IsFold));
}

} // namespace ptxforge
