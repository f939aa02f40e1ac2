// Statements that nvcc accepts and Clang does not.

#include "driver/clang/Wrap.h"
#include "clang/AST/Expr.h"
#include "clang/Basic/DiagnosticLex.h"
#include "clang/Basic/DiagnosticSema.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Sema/Sema.h"
#include "llvm/ADT/StringExtras.h"

using namespace clang;

namespace ptxforge {

PTXFORGE_WRAP(StmtResult(Sema &, SourceLocation, bool, bool, unsigned, unsigned,
                         IdentifierInfo **, MultiExprArg, MultiExprArg, Expr *,
                         MultiExprArg, unsigned, SourceLocation),
              onAsm, clangOnAsm,
              "_ZN5clang4Sema15ActOnGCCAsmStmtENS_14SourceLocationEbbjjPPNS_"
              "14IdentifierInfoEN4llvm15MutableArrayRefIPNS_4ExprEEES9_S8_S9_"
              "jS1_");
PTXFORGE_WRAP(bool(Sema &, Expr *, SourceLocation, bool), onLoopHint,
              clangOnLoopHint,
              "_ZN5clang4Sema17CheckLoopHintExprEPNS_4ExprENS_"
              "14SourceLocationEb");
PTXFORGE_WRAP(DiagnosticIDs::Level(const DiagnosticIDs &, unsigned,
                                   SourceLocation, const DiagnosticsEngine &),
              levelOfMessage, clangLevelOfMessage,
              "_ZNK5clang13DiagnosticIDs18getDiagnosticLevelEjNS_"
              "14SourceLocationERKNS_17DiagnosticsEngineE");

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
  // nvcc reads a template's text only when it is instantiated. Clang comes here
  // again for that, if an operand is a variable.
  if (S.getLangOpts().CUDA && S.CurContext->isDependentContext() && Literal &&
      llvm::any_of(Operands, [&](const Expr *Operand) {
        return Operand->isInstantiationDependent() ||
               !Operand->isEvaluatable(S.Context);
      })) {
    auto *Unread = new (S.Context)
        GCCAsmStmt(S.Context, Start, IsSimple, IsVolatile, Outputs, Inputs,
                   Names, Constraints.data(), Operands.data(), Text,
                   Clobbers.size(), Clobbers.data(), Labels, End);
    SmallVector<GCCAsmStmt::AsmStringPiece> Pieces;
    unsigned Offset = 0;
    if (Unread->AnalyzeAsmString(Pieces, S.Context, Offset))
      return Unread;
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

/// Whether Clang goes on from this error as nvcc does, without the hint at
/// fault.
static bool isHarmless(unsigned Id, SourceLocation Where,
                       const DiagnosticsEngine &Diags) {
  switch (Id) {
  case diag::err_pragma_loop_precedes_nonloop:
  case diag::err_pragma_loop_compatibility:
    return true;
  case diag::err_embedded_directive: {
    StringRef Line = Diags.getSourceManager().getCharacterData(Where);
    return Line.consume_front("pragma") && Line.ltrim().starts_with("unroll");
  }
  default:
    return false;
  }
}

DiagnosticIDs::Level levelOfMessage(const DiagnosticIDs &Ids, unsigned Id,
                                    SourceLocation Where,
                                    const DiagnosticsEngine &Diags) {
  if (!isHarmless(Id, Where, Diags))
    return clangLevelOfMessage(Ids, Id, Where, Diags);
  return Diags.getIgnoreAllWarnings() ? DiagnosticIDs::Ignored
                                      : DiagnosticIDs::Warning;
}

} // namespace ptxforge
