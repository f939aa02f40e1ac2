// What LLVM 22 and 23 spell differently. No other file tests LLVM's version,
// except a workaround, for the one that ends its bug.

#ifndef PTXFORGE_TARGET_BACKEND_COMPAT_H
#define PTXFORGE_TARGET_BACKEND_COMPAT_H

#include "target/Gpu.h"
#include "llvm/ADT/Uniformity.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/NVPTXAddrSpace.h"

namespace llvm {
class CallInst;
class Function;
class Instruction;
class IRBuilderBase;
class Module;
class ScalarEvolution;
class SCEV;
class Type;
class Value;
struct InlineParams;
} // namespace llvm

namespace ptxforge {

/// The newest version that the backend writes.
inline constexpr PtxVersion NewestBackendPtx{LLVM_VERSION_MAJOR >= 23 ? 93
                                                                      : 90};

/// Clang refuses its built-in functions for any later version.
inline constexpr PtxVersion NewestClangPtx{LLVM_VERSION_MAJOR >= 23 ? 92 : 90};

/// Whether InstCombine adds `nsz` to a minimum or maximum.
inline constexpr bool InfersNoSignedZeros = LLVM_VERSION_MAJOR >= 23;

/// Whether MemCpyOpt may lower the alignment of a variable.
inline constexpr bool LowersAlignments = LLVM_VERSION_MAJOR < 23;

/// Whether SLSR takes a signed index not to wrap.
inline constexpr bool OverlooksWrapping = LLVM_VERSION_MAJOR < 23;

/// Whether SeparateConstOffsetFromGEP takes an `inbounds` index not to wrap.
inline constexpr bool TrustsInBounds = LLVM_VERSION_MAJOR < 23;

/// Whether the backend says in a `.loc` where its function was inlined.
inline constexpr bool WritesInlinedAt = LLVM_VERSION_MAJOR >= 23;

/// Where a kernel's parameters lie.
inline constexpr llvm::NVPTXAS::AddressSpace ParamAddressSpace =
#if LLVM_VERSION_MAJOR >= 23
    llvm::NVPTXAS::ADDRESS_SPACE_ENTRY_PARAM;
#else
    llvm::NVPTXAS::ADDRESS_SPACE_PARAM;
#endif

/// The symbol of DomConditionCache::registerBranch.
#if LLVM_VERSION_MAJOR >= 23
#define PTXFORGE_REGISTER_BRANCH                                               \
  "_ZN4llvm17DomConditionCache14registerBranchEPNS_10CondBrInstE"
#else
#define PTXFORGE_REGISTER_BRANCH                                               \
  "_ZN4llvm17DomConditionCache14registerBranchEPNS_10BranchInstE"
#endif

void copyModuleAsm(const llvm::Module &From, llvm::Module &To);
void clearModuleAsm(llvm::Module &M);

/// Makes \p F take and give subnormal floats, but not doubles, as zero.
void flushFloatsToZero(llvm::Function &F);

/// Unlike IRBuilder's CreateIntrinsic, this never folds the call.
llvm::CallInst *createIntrinsicCall(llvm::IRBuilderBase &B, llvm::Type *Result,
                                    unsigned ID,
                                    llvm::ArrayRef<llvm::Value *> Args);

/// Negates the condition of \p Branch, and swaps its successors.
void invertBranch(llvm::Instruction &Branch);

/// The unsigned minimum, in which a term counts only if none before it is zero.
const llvm::SCEV *sequentialUMin(llvm::ScalarEvolution &SE,
                                 llvm::ArrayRef<const llvm::SCEV *> Terms);

/// The inliner's thresholds for -O3.
llvm::InlineParams aggressiveInlineParams();

/// Gives \p Base, an implementation of TargetTransformInfo, one way to name the
/// sources of divergence.
template <typename Base> class WithDivergenceSources : public Base {
public:
  using Base::Base;
  virtual bool isSource(const llvm::Value &V) const = 0;

#if LLVM_VERSION_MAJOR >= 23
  using Uniformity = llvm::ValueUniformity;
  Uniformity getValueUniformity(const llvm::Value *V) const override {
    return isSource(*V) ? Uniformity::NeverUniform : Uniformity::Default;
  }
#else
  using Uniformity = llvm::InstructionUniformity;
  Uniformity getInstructionUniformity(const llvm::Value *V) const override {
    return isSource(*V) ? Uniformity::NeverUniform : Uniformity::Default;
  }
#endif
};

template <typename UniformityInfo>
bool isDivergentAtDef(const UniformityInfo &Info, const llvm::Value &V) {
#if LLVM_VERSION_MAJOR >= 23
  return Info.isDivergentAtDef(&V);
#else
  return Info.isDivergent(&V);
#endif
}

/// Takes Clang's DiagnosticOptions.
template <typename Options> void setShowColors(Options &Diagnostics, bool On) {
#if LLVM_VERSION_MAJOR >= 23
  using Kind = decltype(Diagnostics.getShowColors());
  Diagnostics.setShowColors(On ? Kind::On : Kind::Off);
#else
  Diagnostics.ShowColors = On;
#endif
}

/// Takes Clang's PrintingPolicy, and keeps paths out of the names of types.
template <typename Policy> Policy withoutPlaces(Policy Spelling) {
#if LLVM_VERSION_MAJOR >= 23
  Spelling.AnonymousTagNameStyle = unsigned(Policy::AnonymousTagMode::Plain);
#else
  Spelling.AnonymousTagLocations = false;
#endif
  return Spelling;
}

/// Gives \p Base, Clang's DependencyCollector, one way to choose its files.
template <typename Base> struct WithDependencyFilter : Base {
  virtual bool wants(llvm::StringRef Path, bool IsModuleFile) const = 0;

  bool sawDependency(llvm::StringRef Path, bool /*FromModule*/,
                     bool /*IsSystem*/, bool IsModuleFile,
#if LLVM_VERSION_MAJOR >= 23
                     bool /*IsDirectModuleImport*/,
#endif
                     bool /*IsMissing*/) override {
    return wants(Path, IsModuleFile);
  }
};

} // namespace ptxforge

#endif
