// The IR type of a struct does not show `alignas`, so only the AST can tell how
// a function's result must be aligned.

#include "driver/clang/ResultAlignments.h"
#include "clang/AST/ASTContext.h"
#include "clang/CodeGen/CodeGenABITypes.h"
#include "clang/CodeGen/ModuleBuilder.h"

using namespace clang;

namespace ptxforge {
namespace {

struct Finder : ASTConsumer {
  Finder(CodeGenerator &Generator, StructAlignments &Found)
      : Generator(Generator), Found(Found) {}

  void HandleTranslationUnit(ASTContext &Context) override {
    if (Context.getDiagnostics().hasErrorOccurred())
      return;
    // Laying out a struct adds types.
    for (const Type *T : llvm::to_vector(Context.getTypes())) {
      const auto *Function = dyn_cast<FunctionType>(T);
      if (!Function || Function->isDependentType())
        continue;
      QualType Result = Function->getReturnType();
      if (Result->isRecordType() && !Result->isIncompleteType())
        Found[CodeGen::convertTypeForMemory(Generator.CGM(), Result)] =
            Context.getTypeAlignInChars(Result.getCanonicalType()).getAsAlign();
    }
  }

  CodeGenerator &Generator;
  StructAlignments &Found;
};

} // namespace

std::unique_ptr<ASTConsumer> findResultAlignments(CodeGenerator &Generator,
                                                  StructAlignments &Found) {
  return std::make_unique<Finder>(Generator, Found);
}

} // namespace ptxforge
