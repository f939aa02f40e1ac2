#ifndef PTXFORGE_LINKER_PARTS_SPLIT_H
#define PTXFORGE_LINKER_PARTS_SPLIT_H

#include "linker/parts/Partition.h"
#include "support/LinkCache.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include <memory>

namespace llvm {
class GlobalValue;
class LLVMContext;
class MDNode;
} // namespace llvm

namespace ptxforge {

std::string toBitcode(const llvm::Module &M);
/// Takes our own bitcode, so a failure to read it is our own fault.
std::unique_ptr<llvm::Module> fromBitcode(llvm::StringRef Bitcode,
                                          llvm::LLVMContext &Context);

/// Turns each part of a module into a product, or finds that in the cache.
class Split {
public:
  using Product = LinkCache::Entry;
  /// Gives a new copy of a part, in a context that no other thread uses.
  using Reader = llvm::function_ref<std::unique_ptr<llvm::Module>()>;

  struct Task {
    const char *Doing;
    /// Stands for all that Work depends on, beside the part.
    std::string Settings;
    /// Runs on any thread.
    llvm::function_ref<Product(Reader)> Work;
    /// These run on the caller's: one once all parts have left the module, and
    /// then the other for each product, in the order of the parts.
    llvm::function_ref<void()> Meanwhile;
    llvm::function_ref<void(Product)> Collect;
  };

  /// \p Threads may be 0, for one on each core.
  Split(llvm::Module &M, std::vector<Part> Parts, unsigned Threads,
        bool Verifies);
  ~Split();

  /// Adds LLVM's errors to \p Errors. Returns how many parts were in \p Cache.
  size_t run(const Task &Job, LinkCache &Cache,
             std::vector<std::string> &Errors);

  size_t size() const;

  /// Internal globals that were made external, for other parts to name.
  llvm::StringSet<> Promoted;
  /// The input file of each definition, which the module has now forgotten. It
  /// decides no code, so it stays out of the keys.
  llvm::StringMap<llvm::StringRef> InputFiles;

private:
  struct Piece;
  class Extractor;

  void survey(Piece &P) const;
  void promote(llvm::GlobalValue &GV);
  void surveyHeaders(Piece &P) const;
  std::unique_ptr<llvm::Module> read(llvm::StringRef Bitcode,
                                     llvm::LLVMContext &Context) const;
  void make(Piece &P, const Task &Job, LinkCache &Cache) const;

  llvm::Module &M;
  std::vector<Piece> Pieces;
  llvm::DenseMap<const llvm::GlobalValue *,
                 llvm::SmallVector<llvm::MDNode *, 1>>
      Annotations;
  unsigned Threads;
  bool Verifies, DiscardNames;
};

} // namespace ptxforge

#endif
