// Front ends and the importer tell private globals apart by a counter, or by a
// hash of the whole file: `.str12`, `anon.HASH.7`, `helper.llvm.HASH`. One
// edit renames all those after it, and the code that names them misses the
// cache.
//
// So a numbered constant is named after its contents. Any other such name keeps
// its stem, and is counted only among those with the same one.

#include "passes/Passes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ptxforge {

/// The name of \p GO without its counter, which is all of it if it has none.
static StringRef stemOf(const GlobalObject &GO) {
  StringRef Name = GO.getName().take_front(GO.getName().find(".llvm."));
  auto [Stem, Counter] = Name.rsplit('.');
  // In a module for NVPTX, LLVM puts no dot before a counter of its own.
  if (GO.hasPrivateLinkage() && !Counter.empty() && !all_of(Counter, isDigit))
    return Name.rtrim("0123456789");
  if (Counter.empty() || !all_of(Counter, isDigit))
    return Name;
  return Stem.starts_with("anon.") ? "anon" : Stem;
}

/// Need not tell all constants apart: those that it does not are counted.
static uint64_t hashOfContents(const Constant &Root) {
  SmallVector<uint64_t> Words;
  SmallSetVector<const Constant *, 8> Parts;
  Parts.insert(&Root);
  for (size_t Next = 0; Next < Parts.size(); ++Next) {
    const Constant *C = Parts[Next];
    if (isa<GlobalValue>(C))
      Words.push_back(xxh3_64bits(C->getName()));
    else if (const auto *Data = dyn_cast<ConstantDataSequential>(C))
      Words.push_back(xxh3_64bits(Data->getRawDataValues()));
    else if (const auto *Integer = dyn_cast<ConstantInt>(C))
      Words.push_back(Integer->getValue().getLimitedValue());
    else if (const auto *Float = dyn_cast<ConstantFP>(C))
      Words.push_back(Float->getValue().bitcastToAPInt().getLimitedValue());
    else
      for (const Value *Operand : C->operand_values())
        if (const auto *Part = dyn_cast<Constant>(Operand))
          Parts.insert(Part);
  }
  return xxh3_64bits(StringRef(reinterpret_cast<const char *>(Words.data()),
                               Words.size_in_bytes()));
}

void settleNames(Module &M, PassContext &) {
  SmallVector<std::pair<GlobalObject *, std::string>> Numbered;
  for (GlobalObject &GO : M.global_objects())
    if (StringRef Stem = stemOf(GO);
        GO.hasLocalLinkage() && (Stem != GO.getName() || Stem.empty())) {
      Numbered.emplace_back(&GO, Stem.empty() ? "anon" : Stem);
      GO.setName("");
    }

  // Functions come first, and each variable after those that it names.
  StringMap<unsigned> Counts;
  for (auto &[GO, Stem] : Numbered) {
    // Messages leave out what follows this.
    Stem += ".llvm.";
    if (auto *GV = dyn_cast<GlobalVariable>(GO); GV && GV->isConstant())
      Stem += utohexstr(hashOfContents(*GV->getInitializer()), true) + ".";
    GO->setName(Stem + Twine(Counts[Stem]++));
  }
}

} // namespace ptxforge
