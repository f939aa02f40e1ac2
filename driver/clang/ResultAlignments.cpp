// The IR type of a struct does not show `alignas`, so only the AST can tell how
// a function's result must be aligned.

#include "driver/clang/ResultAlignments.h"
#include "clang/AST/ASTContext.h"
#include "clang/CodeGen/CodeGenABITypes.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "clang/Frontend/MultiplexConsumer.h"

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

struct Action : EmitBCAction {
  explicit Action(StructAlignments &Found) : Found(Found) {}

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance &Clang,
                                                 StringRef File) override {
    auto Backend = EmitBCAction::CreateASTConsumer(Clang, File);
    if (!Backend)
      return nullptr;
    std::vector<std::unique_ptr<ASTConsumer>> Both;
    Both.push_back(std::make_unique<Finder>(*getCodeGenerator(), Found));
    Both.push_back(std::move(Backend));
    return std::make_unique<MultiplexConsumer>(std::move(Both));
  }

  StructAlignments &Found;
};

} // namespace

std::unique_ptr<CodeGenAction>
emitBitcodeAndFindResults(StructAlignments &Found) {
  return std::make_unique<Action>(Found);
}

} // namespace ptxforge
