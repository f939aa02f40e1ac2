// Rewrites that ptxcc applies to what a front end makes, before the link.

#ifndef PTXFORGE_PASSES_PREPARE_FRONTENDS_H
#define PTXFORGE_PASSES_PREPARE_FRONTENDS_H

#include "target/Gpu.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Alignment.h"

namespace llvm {
class Function;
class Loop;
class Module;
class ScalarEvolution;
class Type;
} // namespace llvm

namespace ptxforge {

/// What 128 KiB of instruction cache hold.
constexpr uint64_t CachedInstructions = 8192;

/// Makes a module of a Rust library fit to link beside others. Reads no
/// function body. Returns whether it changed anything.
bool prepareRust(llvm::Module &M);

/// Fits a module of std, or of the system under it, to a GPU.
void prepareStd(llvm::Module &M);
/// Counts the changes to what that does, since its results are cached.
constexpr unsigned PrepareStdVersion = 2;

/// Gives what Clang made of CUDA C++ the meaning that it has with nvcc. Runs
/// before any inlining.
void prepareCuda(llvm::Module &M);

/// Gives conversions from floats to integers the values that they have in nvcc.
void convertAsHardware(llvm::Module &M);

/// Applies __cluster_dims__, __managed__ and the like. Runs before any
/// inlining.
void applyAnnotations(llvm::Module &M, const Gpu &G);

/// Turns reads of threadIdx and its kin into reads of registers. Other uses
/// wait for the last chance, since inlining makes reads of most.
void lowerIndexVariables(llvm::Module &M, bool IsLastChance);

/// Keeps `#pragma unroll` from making \p L too large. Runs after its inner
/// loops are unrolled.
void limitUnrolling(llvm::Loop &L, llvm::ScalarEvolution &Evolution);

/// Makes each function name \p G and \p Version, whatever Clang was told.
void nameTarget(llvm::Module &M, const Gpu &G, PtxVersion Version);

/// Asks the linker for \p Version or a later one.
void requirePtx(llvm::Function &F, PtxVersion Version);

/// Makes each function ask for the version that its inline PTX is known to
/// need.
void noteInlinePtx(llvm::Module &M);

using StructAlignments = llvm::DenseMap<llvm::Type *, llvm::Align>;

/// Gives each result that is one of these structs its alignment.
void alignResults(llvm::Module &M, const StructAlignments &Alignments);

} // namespace ptxforge

#endif
