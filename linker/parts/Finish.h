#ifndef PTXFORGE_LINKER_PARTS_FINISH_H
#define PTXFORGE_LINKER_PARTS_FINISH_H

#include "linker/Config.h"
#include "llvm/ADT/StringSet.h"

namespace llvm {
class GlobalObject;
} // namespace llvm

namespace ptxforge {

class PassControl;

/// Tells the parts of \p M which globals keep a kernel from being finished.
void markEntangled(llvm::Module &M);
void unmarkEntangled(llvm::Module &M);

/// Ends the program if a pass has had to change an outline.
void verifyOutlines(const llvm::Module &M);

struct FinishedPart {
  /// What goes back into the whole module.
  std::string Bitcode;
  /// Of the finished kernels; empty if there are none.
  std::string Ptx = {};
  /// The version that they need, and why.
  PtxVersion Version = {};
  std::string VersionCause = {};
};

/// All that decides how a part is optimized and lowered.
struct PartSettings {
  PartSettings(const Config &C, const MachineSpec &Spec);
  std::string spell() const;

  PassOptions Passes;
  MachineSpec Spec;
  std::optional<PtxVersion> MaxPtx;
  bool VerifyMemoryModel;
  /// Whether someone wants to see the IR of finished kernels.
  bool KeepBodies;
  bool MayFinish = false;
};

/// Lowers those kernels of the optimized \p Part that need nothing more of the
/// whole module, in which \p Known are the names of globals. \p Part is of no
/// use afterwards. None if that would take a message.
std::optional<FinishedPart> finishKernels(llvm::Module &Part,
                                          const llvm::StringSet<> &Known,
                                          const PartSettings &Settings,
                                          PassControl &Control);

/// Makes a declaration of \p GO, which another part defines.
void disown(llvm::GlobalObject &GO);

/// The bitcode of what \p Part owns.
std::string handBack(llvm::Module &Part);

/// Runs the backend, and the workarounds for ptxas.
std::string lowerToPtx(llvm::Module &M, const MachineSpec &Spec,
                       PassControl &Control);

} // namespace ptxforge

#endif
