// Statements that nvcc accepts and Clang does not. As in CudaVariables.cpp, the
// link of ptxcc puts each function here in front of one of Sema's, with --wrap.

#include "clang/AST/Expr.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

#define ASM_STATEMENT                                                          \
  "_ZN5clang4Sema15ActOnGCCAsmStmtENS_14SourceLocationEbbjjPPNS_"              \
  "14IdentifierInfoEN4llvm15MutableArrayRefIPNS_4ExprEEES9_S8_S9_jS1_"
#define LOOP_HINT                                                              \
  "_ZN5clang4Sema17CheckLoopHintExprEPNS_4ExprENS_14SourceLocationEb"

namespace ptxforge {

using AsmAction = StmtResult(Sema &, SourceLocation, bool, bool, unsigned,
                             unsigned, IdentifierInfo **, MultiExprArg,
                             MultiExprArg, Expr *, MultiExprArg, unsigned,
                             SourceLocation);
using HintAction = bool(Sema &, Expr *, SourceLocation, bool);

AsmAction clangOnAsm asm("__real_" ASM_STATEMENT);
HintAction clangOnLoopHint asm("__real_" LOOP_HINT);
// NOLINTBEGIN(misc-use-internal-linkage)
AsmAction onAsm asm("__wrap_" ASM_STATEMENT);
HintAction onLoopHint asm("__wrap_" LOOP_HINT);
// NOLINTEND(misc-use-internal-linkage)

/// To nvcc, a % that starts no operand is that of a register, as in %laneid.
static std::string escapeRegisters(StringRef Text) {
  std::string Escaped;
  while (!Text.empty()) {
    if (Text.consume_front("%%")) {
      Escaped += "%%";
      continue;
    }
    auto At = [&](size_t I) { return I < Text.size() ? Text[I] : '\0'; };
    bool IsModifier = llvm::isDigit(At(2)) || At(2) == '[';
    if (At(0) == '%' && (At(1) == '_' || (llvm::isAlpha(At(1)) && !IsModifier)))
      Escaped += '%';
    Escaped += At(0);
    Text = Text.drop_front();
  }
  return Escaped;
}

StmtResult onAsm(Sema &S, SourceLocation Start, bool IsSimple, bool IsVolatile,
                 unsigned Outputs, unsigned Inputs, IdentifierInfo **Names,
                 MultiExprArg Constraints, MultiExprArg Operands, Expr *Text,
                 MultiExprArg Clobbers, unsigned Labels, SourceLocation End) {
  auto *Literal = dyn_cast_or_null<StringLiteral>(Text);
  if (S.getLangOpts().CUDA && !IsSimple && Literal && Literal->isOrdinary()) {
    std::string Escaped = escapeRegisters(Literal->getString());
    if (Escaped != Literal->getString())
      Text = StringLiteral::Create(
          S.Context, Escaped, Literal->getKind(), /*Pascal=*/false,
          S.Context.getStringLiteralArrayType(S.Context.CharTy, Escaped.size()),
          Literal->getBeginLoc());
  }
  return clangOnAsm(S, Start, IsSimple, IsVolatile, Outputs, Inputs, Names,
                    Constraints, Operands, Text, Clobbers, Labels, End);
}

/// nvcc ignores `#pragma unroll` with a negative count. It is let through here,
/// and PrepareCuda.cpp drops it.
bool onLoopHint(Sema &S, Expr *Count, SourceLocation Where, bool AllowZero) {
  if (S.getLangOpts().CUDA && AllowZero && !Count->isValueDependent() &&
      Count->getType()->isIntegerType())
    if (auto Value = Count->getIntegerConstantExpr(S.Context);
        Value && Value->isNegative() && Value->isSignedIntN(32))
      return false;
  return clangOnLoopHint(S, Count, Where, AllowZero);
}

} // namespace ptxforge
