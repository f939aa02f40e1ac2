// Nearly every instruction of Rust is inlined from its library or from the
// device crate, and some tools show only the innermost line: that of a race
// would be in `cell.rs`. So such an instruction gets the line of its call. The
// tools cannot demangle Rust either, so inlined functions get plain names.
//
// Full debug info is for a debugger, and stays as it is.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/RuntimeNames.h"
#include "support/Demangle.h"
#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool isInLibrary(const DILocation &At) {
  std::string Path = (At.getDirectory() + "/" + At.getFilename()).str();
  return any_of(
      ArrayRef<StringRef>{"/library/core/src/", "/library/alloc/src/",
                          "/library/std/src/", "/ptxforge/src/"},
      [&](StringRef Folder) { return StringRef(Path).contains(Folder); });
}

static DILocation *usersPlace(DILocation *Inner) {
  DILocation *At = Inner;
  while (At && isInLibrary(*At))
    At = At->getInlinedAt();
  At = At ? At : Inner;
  for (DILocation *Step = At; Step->getInlinedAt(); Step = Step->getInlinedAt())
    if (DISubprogram *Info = Step->getScope()->getSubprogram();
        isMangledRust(Info->getLinkageName()))
      Info->replaceLinkageName(MDString::get(
          Info->getContext(), displayName(Info->getLinkageName())));
  return At;
}

/// ptxas appends a panic's handler to each kernel, where it would count as the
/// kernel's last line. If that line is inlined, compute-sanitizer 13.0 also
/// loses all those of the next kernel.
static void giveOwnLine(Function &Handler, DICompileUnit &Unit) {
  DIBuilder Builder(*Handler.getParent(), true, &Unit);
  DIFile *File = Builder.createFile("(panic handler)", "");
  DISubprogram *Info = Builder.createFunction(
      File, Handler.getName(), "", File, 1,
      Builder.createSubroutineType(nullptr), 1, DINode::FlagArtificial,
      DISubprogram::SPFlagDefinition);
  Builder.finalizeSubprogram(Info);
  Handler.setSubprogram(Info);
  for (Instruction &I : instructions(Handler))
    I.setDebugLoc(DILocation::get(I.getContext(), 1, 0, Info));
}

void showUsersLines(Module &M, PassContext &) {
  if (M.debug_compile_units().empty())
    return;
  DICompileUnit &Unit = **M.debug_compile_units_begin();
  if (!Unit.isDebugDirectivesOnly())
    return;
  DenseMap<DILocation *, DILocation *> Shown;
  for (Function &F : M) {
    if (F.hasFnAttribute(HaltAttribute) && !F.empty() && !F.getSubprogram())
      giveOwnLine(F, Unit);
    for (Instruction &I : instructions(F))
      if (DILocation *Inner = I.getDebugLoc()) {
        DILocation *&At = Shown[Inner];
        At = At ? At : usersPlace(Inner);
        I.setDebugLoc(At);
      }
  }
}

} // namespace ptxforge
