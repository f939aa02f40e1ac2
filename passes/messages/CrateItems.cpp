#include "passes/messages/CrateItems.h"
#include "passes/utils/RuntimeNames.h"
#include "support/Demangle.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

bool isRustItem(const GlobalValue &GV, StringRef Path) {
  // Demangling is slow.
  if (GV.isDeclaration() || !isMangledRust(GV.getName()) ||
      !GV.getName().contains(Path.rsplit("::").second) ||
      !GV.getName().contains(Path.split("::").first))
    return false;
  std::string Name = displayName(GV.getName());
  return StringRef(Name).split("::<").first == Path;
}

SmallVector<GlobalValue *> findRustItems(Module &M, StringRef Path) {
  SmallVector<GlobalValue *> Found;
  for (GlobalObject &GO : M.global_objects())
    if (isRustItem(GO, Path))
      Found.push_back(&GO);
  return Found;
}

std::optional<Formatter> asFormatter(const GlobalValue &GV) {
  if (!isa<Function>(GV) || !isRustFormatter(GV.getName()))
    return std::nullopt;
  std::string Whole = displayName(GV.getName());
  StringRef Name = Whole;
  if (!Name.consume_back(">::fmt"))
    return std::nullopt;
  if (auto [Type, Trait] = Name.rsplit(" as core::fmt::");
      !Trait.empty() && Type.consume_front("<"))
    return Formatter{Type.str(), Trait.str()};
  // So the legacy mangling spells what is not in the module of its type.
  auto [Trait, Type] = Name.split("<impl core::fmt::").second.split(" for ");
  if (Type.empty())
    return std::nullopt;
  return Formatter{Type.str(), Trait.str()};
}

} // namespace ptxforge
