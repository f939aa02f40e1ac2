// Running a block's work in threads that do not need it.

#ifndef PTXFORGE_PASSES_BRANCHES_SPECULATION_H
#define PTXFORGE_PASSES_BRANCHES_SPECULATION_H

#include <optional>

namespace llvm {
class BasicBlock;
class Instruction;
} // namespace llvm

namespace ptxforge {

/// A square root or a division, which is a routine and no one instruction.
bool isCostly(const llvm::Instruction &I);

/// How many instructions \p Arm has, if it has one predecessor, and all are
/// cheap and can run there.
std::optional<unsigned> costOfSpeculating(llvm::BasicBlock &Arm);

/// Moves all of \p Arm but its terminator to the end of its predecessor.
void speculate(llvm::BasicBlock &Arm);

} // namespace ptxforge

#endif
