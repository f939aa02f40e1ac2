// nvcc is more lenient than Clang about __host__ and __device__.

#include "driver/clang/Wrap.h"
#include "clang/AST/Attr.h"
#include "clang/Basic/SourceManager.h"
#include "clang/Sema/Lookup.h"
#include "clang/Sema/Sema.h"
#include "clang/Sema/SemaCUDA.h"

using namespace clang;

namespace ptxforge {

PTXFORGE_WRAP(OverloadKind(Sema &, Scope *, FunctionDecl *,
                           const LookupResult &, NamedDecl *&, bool),
              onOverload, clangOnOverload,
              "_ZN5clang4Sema13CheckOverloadEPNS_5ScopeEPNS_12FunctionDeclERKNS"
              "_12LookupResultERPNS_9NamedDeclEb");
PTXFORGE_WRAP(bool(SemaCUDA &, SourceLocation, FunctionDecl *), onCall,
              clangOnCall,
              "_ZN5clang8SemaCUDA9CheckCallENS_14SourceLocationEPNS_"
              "12FunctionDeclE");

template <typename Space> static void addSpace(FunctionDecl &Function) {
  for (FunctionDecl *Each : Function.redecls()) {
    Each->dropAttr<Space>();
    Each->addAttr(Space::Create(Each->getASTContext(), Each->getLocation()));
  }
}

/// The earlier declaration that \p New repeats with other execution spaces, if
/// Clang would refuse that. Elsewhere it takes the two for overloads.
static FunctionDecl *findMismatch(Sema &S, FunctionDecl &New,
                                  const LookupResult &Earlier) {
  auto SpaceOf = [&](const FunctionDecl *Function) {
    return S.CUDA().IdentifyTarget(Function, /*IgnoreImplicitHDAttr=*/true);
  };
  auto IsUsers = [&](const FunctionDecl *Function) {
    return !Function->isImplicit() && !Function->hasAttr<CUDAGlobalAttr>() &&
           !S.SourceMgr.isInSystemHeader(Function->getLocation());
  };
  if (!S.getLangOpts().CUDA || !IsUsers(&New))
    return nullptr;
  FunctionDecl *Found = nullptr;
  for (NamedDecl *Named : Earlier) {
    FunctionDecl *Old = Named->getAsFunction();
    if (!Old || isa<UsingShadowDecl>(Named) ||
        S.IsOverload(&New, Old, /*UseMemberUsingDeclRules=*/false,
                     /*ConsiderCudaAttrs=*/false))
      continue;
    if (SpaceOf(Old) == SpaceOf(&New))
      return nullptr;
    if (IsUsers(Old) && (New.getQualifier() ||
                         llvm::is_contained({SpaceOf(Old), SpaceOf(&New)},
                                            CUDAFunctionTarget::HostDevice)))
      Found = Old;
  }
  return Found;
}

/// A function has the execution spaces of all its declarations.
OverloadKind onOverload(Sema &S, Scope *In, FunctionDecl *New,
                        const LookupResult &Earlier, NamedDecl *&Match,
                        bool IsUsing) {
  if (FunctionDecl *Old = IsUsing ? nullptr : findMismatch(S, *New, Earlier))
    for (FunctionDecl *Function : {Old, New}) {
      addSpace<CUDAHostAttr>(*Function);
      addSpace<CUDADeviceAttr>(*Function);
    }
  return clangOnOverload(S, In, New, Earlier, Match, IsUsing);
}

/// A __host__ __device__ function may call a host function where the GPU never
/// gets. If a kernel does get there, the link finds the callee undefined.
bool onCall(SemaCUDA &Cuda, SourceLocation Where, FunctionDecl *Callee) {
  Sema &S = Cuda.SemaRef;
  FunctionDecl *Caller = S.getCurFunctionDecl(/*AllowLambda=*/true);
  if (!Caller || S.isUnevaluatedContext() || S.isConstantEvaluatedContext() ||
      Cuda.IdentifyTarget(Callee) != CUDAFunctionTarget::Host ||
      Cuda.IdentifyPreference(Caller, Callee) != SemaCUDA::CFP_WrongSide)
    return clangOnCall(Cuda, Where, Callee);
  if (Cuda.LocsWithCUDACallDiags.insert({Caller, Where}).second)
    Cuda.DiagIfDeviceCode(
        Where, S.Diags.getCustomDiagID(DiagnosticsEngine::Warning,
                                       "__host__ function %0 cannot be called "
                                       "when %1 runs on the GPU"))
        << Callee << Caller;
  return true;
}

} // namespace ptxforge
