// Small questions about IR that several passes ask.

#ifndef PTXFORGE_PASSES_UTILS_IRUTILS_H
#define PTXFORGE_PASSES_UTILS_IRUTILS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class Argument;
class BasicBlock;
class CallBase;
class CallInst;
class DILocation;
class Function;
class FunctionType;
class GlobalValue;
class GlobalVariable;
class IRBuilderBase;
class Instruction;
class Loop;
class MDNode;
class Module;
class Type;
class Use;
class Value;
} // namespace llvm

namespace ptxforge {

/// A kernel, or an alias of one.
bool isKernel(const llvm::GlobalValue &GV);

/// The most threads that a block of \p Kernel may have, or 0 if it sets none.
unsigned launchBound(const llvm::Function &Kernel);

/// Shared memory whose size the launch gives.
bool isDynamicShared(const llvm::GlobalValue &GV);

/// Whether defer-undefined has marked \p GV.
bool isDeferred(const llvm::GlobalValue &GV);

/// One of LLVM's own lists, such as llvm.used.
bool isLLVMList(const llvm::GlobalValue &GV);

/// A barrier, a warp operation, or another call that must not be copied or
/// moved across a branch.
bool isConvergent(const llvm::Instruction &I);
bool holdsConvergent(const llvm::Loop &L);

/// A load or a store of global memory, neither atomic nor volatile.
bool isGlobalAccess(const llvm::Instruction &I);
bool isGlobalLoad(const llvm::Instruction &I);

/// Inline PTX may declare a name, which must then stand once.
bool canBeCopied(const llvm::Instruction &I);

size_t countInstructions(const llvm::Loop &L);

/// Whether a call through a pointer may reach \p F.
bool isPointedTo(const llvm::Function &F);

/// A call through a pointer, or inline PTX that may hold one.
bool mayCallAnything(const llvm::CallBase &Call);

/// The ID of the intrinsic that \p V calls, or 0.
unsigned intrinsicOf(const llvm::Value &V);

using GlobalSet = llvm::SmallSetVector<llvm::GlobalValue *, 8>;

/// The globals that the body, initializer or aliasee of \p GV names.
GlobalSet referencesOf(const llvm::GlobalValue &GV);

/// \p Start and all that it refers to, directly or not.
GlobalSet reachableFrom(llvm::GlobalValue &Start);
GlobalSet reachableFrom(llvm::ArrayRef<llvm::GlobalValue *> Starts);

/// \p Targets and all that refers to one, directly or not.
GlobalSet reaching(llvm::ArrayRef<llvm::GlobalValue *> Targets);

/// Erases what no root reaches.
void dropDead(llvm::Module &M);

/// The instructions and globals that use \p GV, looking through constants.
llvm::SmallVector<const llvm::Value *> usersOf(const llvm::GlobalValue &GV);

/// The calls of \p F, as a list that survives rewriting.
llvm::SmallVector<llvm::CallInst *> callsOf(llvm::Function &F);

/// The instructions that satisfy \p Wanted, as a list that survives rewriting.
llvm::SmallVector<llvm::Instruction *>
findInstructions(llvm::Module &M,
                 llvm::function_ref<bool(llvm::Instruction &)> Wanted);

/// For a call that stands for no line of \p F. Null if that has no debug info.
llvm::DILocation *artificialLocation(const llvm::Function &F);

/// Where \p U is needed: at its user, or for a phi, at the end of its block.
llvm::Instruction *placeOf(const llvm::Use &U);

void replaceAndErase(llvm::Instruction &Old, llvm::Value *New);

/// \p V, or if that may be poison or undefined, some one value in its place.
llvm::Value *frozen(llvm::IRBuilderBase &B, llvm::Value *V);

/// Adds the members of \p List to the list that \p I has under \p Kind.
void appendMetadata(llvm::Instruction &I, unsigned Kind, llvm::MDNode *List);

/// Takes the metadata of this name from all instructions of \p F.
void dropTag(llvm::Function &F, llvm::StringRef Name);

/// \p Copy stands for \p I on the paths through block \p Where. Makes each use
/// of \p I take whichever reaches it.
void joinCopies(llvm::Instruction &I, llvm::Value &Copy,
                llvm::BasicBlock &Where);

/// Runs a copy of \p I in its place when \p Condition holds; returns the copy.
llvm::Instruction *copyUnder(llvm::Value *Condition, llvm::Instruction &I);

/// If a global holds \p Name, gives it another that is displayed the same.
void vacateName(llvm::Module &M, llvm::StringRef Name);

/// Calls the external function \p Name, which the linker then has to find.
llvm::Value *callRuntime(llvm::IRBuilderBase &B, llvm::StringRef Name,
                         llvm::Type *Result,
                         llvm::ArrayRef<llvm::Value *> Args);

/// Replaces a vector operation by one for each lane, and returns those.
llvm::SmallVector<llvm::Instruction *> scalarize(llvm::Instruction &I);

/// Moves the name, attributes and body of \p Old to a new function. The caller
/// replaces the uses of the old arguments, and of \p Old.
llvm::Function *moveToType(llvm::Function &Old, llvm::FunctionType *Type);

/// Replaces \p Kernel by one whose parameters \p Numbers are `byval` pointers.
/// \p Adapt aligns each, and moves the uses of the value to the pointer.
void makeByVal(
    llvm::Function &Kernel, llvm::ArrayRef<unsigned> Numbers,
    llvm::function_ref<void(llvm::Argument &From, llvm::Argument &To)> Adapt);

/// Replaces \p GV by a variable in \p AddressSpace, and returns that.
llvm::GlobalVariable *moveToAddressSpace(llvm::GlobalVariable &GV,
                                         unsigned AddressSpace);

/// The type as IR spells it.
std::string typeName(const llvm::Type *T);

} // namespace ptxforge

#endif
