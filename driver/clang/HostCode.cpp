#include "driver/clang/HostCode.h"
#include "clang/AST/ASTConsumer.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/Attr.h"
#include "clang/AST/DeclTemplate.h"
#include "clang/Basic/SourceManager.h"

using namespace clang;

namespace ptxforge {
namespace {

struct HostWatcher : ASTConsumer {
  HostWatcher(StringRef ToolkitHeaders, bool &HasKernelTemplates)
      : ToolkitHeaders(ToolkitHeaders), HasKernelTemplates(HasKernelTemplates) {
  }

  void look(const Decl *D) {
    if (isa<NamespaceDecl, LinkageSpecDecl>(D))
      for (const Decl *Inner : cast<DeclContext>(D)->decls())
        look(Inner);
    if (!isa<FunctionTemplateDecl>(D) ||
        !D->getAsFunction()->hasAttr<CUDAGlobalAttr>())
      return;
    const SourceManager &Sources = D->getASTContext().getSourceManager();
    StringRef File =
        Sources.getFilename(Sources.getExpansionLoc(D->getLocation()));
    HasKernelTemplates |=
        ToolkitHeaders.empty() || !File.starts_with(ToolkitHeaders);
  }

  bool HandleTopLevelDecl(DeclGroupRef Group) override {
    for (const Decl *D : Group)
      look(D);
    return true;
  }

  bool shouldSkipFunctionBody(Decl *D) override {
    const FunctionDecl *Function = D->getAsFunction();
    return Function && !Function->hasAttr<CUDADeviceAttr>() &&
           !Function->hasAttr<CUDAGlobalAttr>() &&
           !Function->getParentFunctionOrMethod();
  }

  StringRef ToolkitHeaders;
  bool &HasKernelTemplates;
};

} // namespace

std::unique_ptr<ASTConsumer> watchHostCode(StringRef ToolkitHeaders,
                                           bool &HasKernelTemplates) {
  return std::make_unique<HostWatcher>(ToolkitHeaders, HasKernelTemplates);
}

} // namespace ptxforge
