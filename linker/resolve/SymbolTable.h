// Decides which definition each name stands for, opening archive members and
// runtime libraries as that requires. No function body is read here.

#ifndef PTXFORGE_LINKER_RESOLVE_SYMBOLTABLE_H
#define PTXFORGE_LINKER_RESOLVE_SYMBOLTABLE_H

#include "linker/input/ArchiveIndex.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Allocator.h"

namespace llvm {
class GlobalValue;
class LLVMContext;
class Module;
} // namespace llvm

namespace ptxforge {

class Runtime;

struct OpenFile {
  OpenFile();
  ~OpenFile();

  const InputFile *File = nullptr;
  std::unique_ptr<llvm::Module> M;
  bool IsNamed = false;  ///< Rather than taken from an archive.
  bool IsLinked = false; ///< Rather than only looked into.
  /// Known once it is linked. What ptxcc -c wrote does not count.
  bool IsFromRustc = false;
};

struct Symbol {
  llvm::GlobalValue *Definition = nullptr;
  const OpenFile *Owner = nullptr;
  /// What references in the linked module point at; set by the importer.
  llvm::GlobalValue *Imported = nullptr;
  enum class Strength : uint8_t { None, Weak, Common, Strong };
  Strength TheStrength = Strength::None;
  bool Searched = false;
};

class SymbolTable {
public:
  /// Adds the symbols of the named objects, and indexes the archives.
  SymbolTable(const InputFiles &Files, Runtime &TheRuntime,
              llvm::LLVMContext &Context, Diagnostics &Diag);

  /// The symbol as it stands, with no search of the archives.
  Symbol &get(llvm::StringRef Name) { return Symbols[Name]; }
  /// The symbol, after linking the file that defines it, if any does.
  Symbol &resolve(llvm::StringRef Name);
  /// The likely definition, with no file linked on its account; may be null.
  llvm::GlobalValue *peek(llvm::StringRef Name);

  /// Null if the file cannot be read, which is then reported.
  OpenFile *open(const InputFile &File);
  bool isOpen(const InputFile &File) const { return ByFile.contains(&File); }
  OpenFile &fileOf(const llvm::Module &M) const { return *ByModule.at(&M); }

  /// The linked files, in the order that they joined.
  llvm::ArrayRef<OpenFile *> linked() const { return Linked; }
  /// Imported symbols for which a file linked since has a better definition.
  std::vector<Symbol *> takeOverridden() {
    return std::exchange(Overridden, {});
  }

private:
  bool prepare(OpenFile &File);
  void link(OpenFile &File);
  void define(OpenFile &File, llvm::GlobalValue &GV);
  OpenFile *searchArchives(llvm::StringRef Name);

  Runtime &TheRuntime;
  llvm::LLVMContext &Context;
  Diagnostics &Diag;
  ArchiveIndex Index;
  std::deque<OpenFile> Opened;
  llvm::DenseMap<const InputFile *, OpenFile *> ByFile;
  llvm::DenseMap<const llvm::Module *, OpenFile *> ByModule;
  std::vector<OpenFile *> Linked;
  llvm::StringMap<Symbol, llvm::BumpPtrAllocator> Symbols;
  llvm::StringMap<const OpenFile *> ComdatOwners;
  std::vector<Symbol *> Overridden;
};

} // namespace ptxforge

#endif
