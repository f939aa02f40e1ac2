// Variables are treated as nvcc treats them.

#include "driver/clang/Wrap.h"
#include "clang/AST/Attr.h"
#include "clang/AST/ExprCXX.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCUDA.h"

using namespace clang;

namespace ptxforge {

PTXFORGE_WRAP(void(SemaCUDA &, VarDecl *), onVariable, clangOnVariable,
              "_ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE");

/// The host can read and write even a static variable, so the optimizer must
/// not take its initializer for its value.
static void keepForHost(VarDecl &Variable) {
  ASTContext &Context = Variable.getASTContext();
  if (Variable.isFileVarDecl() && !Variable.isExternallyVisible() &&
      (Variable.hasAttr<CUDADeviceAttr>() ||
       Variable.hasAttr<CUDAConstantAttr>()) &&
      !Variable.hasAttr<CUDASharedAttr>() &&
      !Variable.getType().isConstant(Context) &&
      !Context.getSourceManager().isInSystemHeader(Variable.getLocation()))
    Context.CUDADeviceVarODRUsedByHost.insert(&Variable);
}

/// Nothing constructs a __shared__ variable. Clang therefore refuses a class
/// whose default constructor does something, where nvcc warns.
static bool acceptShared(SemaCUDA &Cuda, const VarDecl &Variable) {
  const auto *Construction =
      dyn_cast_or_null<CXXConstructExpr>(Variable.getInit());
  if (!Variable.hasAttr<CUDASharedAttr>() || !Construction ||
      !Construction->getConstructor()->isDefaultConstructor() ||
      Construction->getParenOrBraceRange().isValid() ||
      Variable.getDeclContext()->isDependentContext())
    return false;
  CXXConstructorDecl *Constructor = Construction->getConstructor();
  // CCCL's types are made to be used so.
  if (!Cuda.isEmptyConstructor(Variable.getLocation(), Constructor) &&
      !StringRef(Constructor->getQualifiedNameAsString())
           .starts_with("cuda::")) {
    DiagnosticsEngine &Diags = Cuda.SemaRef.getDiagnostics();
    Diags.Report(Variable.getLocation(),
                 Diags.getCustomDiagID(DiagnosticsEngine::Warning,
                                       "the constructor of __shared__ variable "
                                       "%0 is never run"))
        << &Variable;
  }
  return true;
}

void onVariable(SemaCUDA &Cuda, VarDecl *Variable) {
  if (Variable->isInvalidDecl())
    return;
  keepForHost(*Variable);
  if (!acceptShared(Cuda, *Variable))
    clangOnVariable(Cuda, Variable);
}

} // namespace ptxforge
