#ifndef PTXFORGE_LINKER_PARTS_FINGERPRINT_H
#define PTXFORGE_LINKER_PARTS_FINGERPRINT_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace llvm {
class AttributeList;
class AttributeSet;
class Constant;
class DICompileUnit;
class GlobalObject;
class Instruction;
class Metadata;
class StructType;
class Type;
class Value;
} // namespace llvm

namespace ptxforge {

/// Walks over globals, to hash them and to find the others that they need. It
/// changes nothing, so several threads may walk one module.
class Fingerprint {
public:
  /// All that a declaration of \p GO would say.
  void addHeader(const llvm::GlobalObject &GO);
  /// The body or the initializer, and the metadata.
  void addContents(const llvm::GlobalObject &GO);
  void addMetadata(const llvm::Metadata *MD);

  /// None if the walk met something that the hash does not cover, such as debug
  /// info.
  std::optional<std::string> finish();

  /// What the walk has come upon, in that order. Whole after finish().
  llvm::SetVector<llvm::GlobalObject *> Globals;
  llvm::SetVector<llvm::DICompileUnit *> DebugUnits;
  /// The hash leaves their names out.
  llvm::SmallVector<llvm::StructType *, 0> NamedStructs;

private:
  void add(uint64_t Number) { Words.push_back(Number); }
  void addText(llvm::StringRef Text);
  bool addIdentity(const void *Thing);
  void addType(const llvm::Type *T);
  void addAttributes(const llvm::AttributeSet &Set);
  void addAttributes(const llvm::AttributeList &List);
  void addValue(const llvm::Value *V);
  void addInstruction(const llvm::Instruction &I);
  void addDetails(const llvm::Instruction &I);
  void addKind(unsigned Kind, const llvm::Value &Holder);
  void expand(const llvm::Constant &C);
  void expand(const llvm::Metadata &MD);

  llvm::SmallVector<uint64_t, 0> Words;
  llvm::DenseMap<const void *, unsigned> Identities;
  /// Those of the function at hand.
  llvm::DenseMap<const llvm::Value *, unsigned> Locals;
  llvm::SmallVector<const llvm::Constant *> PendingConstants;
  llvm::SmallVector<const llvm::Metadata *> PendingMetadata;
  llvm::SmallVector<llvm::StringRef, 0> KindNames;
  bool IsComplete = true;
};

} // namespace ptxforge

#endif
