// What the passes that unroll loops share.

#ifndef PTXFORGE_PASSES_LOOPS_UNROLLING_H
#define PTXFORGE_PASSES_LOOPS_UNROLLING_H

namespace llvm {
class Function;
class Loop;
template <typename IRUnitT, typename... ExtraArgTs> class AnalysisManager;
} // namespace llvm

namespace ptxforge {

struct LoopBody {
  unsigned Size = 0; ///< Roughly, in machine instructions.
  bool Writes = false, Calls = false;
};

LoopBody measure(const llvm::Loop &L);

/// Whether \p L is innermost and has no pragma, which is for LLVM's pass.
bool mayUnroll(const llvm::Loop &L);

/// Puts the nest of \p L into simplified and LCSSA form, if it can.
bool giveSimpleForm(llvm::Loop &L, llvm::AnalysisManager<llvm::Function> &FAM);

/// How the iterations that are left over run.
enum class Remainder { None, Loop, Unrolled };

/// Repeats the body \p Count times, if it can. Returns the remainder's loop, if
/// it made one.
llvm::Loop *unroll(llvm::Loop &L, unsigned Count, Remainder Rest,
                   llvm::AnalysisManager<llvm::Function> &FAM);

} // namespace ptxforge

#endif
