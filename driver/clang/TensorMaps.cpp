// The GPU cannot read a tensor map from a thread's stack, which is where a
// parameter is copied once its address is taken. __grid_constant__ prevents the
// copy, but libraries leave it out for Clang, which got it late. A parameter
// that is never changed does not need the copy either.

#include "driver/clang/TensorMaps.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclCXX.h"

using namespace clang;

namespace ptxforge {

static constexpr int TensorMapAlignment = 64;

static void markParameters(const FunctionDecl &Kernel) {
  ASTContext &Context = Kernel.getASTContext();
  for (ParmVarDecl *Parameter : Kernel.parameters()) {
    QualType Type = Parameter->getType();
    const CXXRecordDecl *Record = Type->getAsCXXRecordDecl();
    if (Record && Type.isConstQualified() && !Record->hasMutableFields() &&
        Record->hasTrivialDestructor() &&
        Context.getTypeAlignInChars(Type).getQuantity() >= TensorMapAlignment &&
        !Parameter->hasAttr<CUDAGridConstantAttr>())
      Parameter->addAttr(CUDAGridConstantAttr::CreateImplicit(Context));
  }
}

static void findKernels(Decl *D) {
  if (isa<NamespaceDecl, LinkageSpecDecl>(D))
    llvm::for_each(cast<DeclContext>(D)->decls(), findKernels);
  const auto *Function = dyn_cast<FunctionDecl>(D);
  if (Function && Function->hasAttr<CUDAGlobalAttr>() &&
      Function->doesThisDeclarationHaveABody() && !Function->isTemplated() &&
      !Function->isInvalidDecl())
    markParameters(*Function);
}

std::unique_ptr<ASTConsumer> keepTensorMapsInPlace() {
  struct Marker : ASTConsumer {
    bool HandleTopLevelDecl(DeclGroupRef Group) override {
      llvm::for_each(Group, findKernels);
      return true;
    }
  };
  return std::make_unique<Marker>();
}

} // namespace ptxforge
