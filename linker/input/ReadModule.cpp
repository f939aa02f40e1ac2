#include "linker/input/ReadModule.h"
#include "passes/prepare/Frontends.h"
#include "support/Activity.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

namespace ptxforge {

static constexpr size_t MaxTextNesting = 1000, MaxAliasChain = 100;
static constexpr StringLiteral InputKinds =
    "the inputs are LLVM bitcode or IR for nvptx64, and archives of them";

Error badBitcode(const InputFile &File, Error Cause) {
  std::string Text = toString(std::move(Cause));
  // The reader adds the two versions, which matter only if they differ.
  return failure(File.Name + ": corrupt bitcode: " +
                 printable(StringRef(Text).split(" (Producer:").first) +
                 help("rebuild the file"));
}

static Error validateProducer(const InputFile &File, MemoryBufferRef Buffer) {
  // Very old bitcode names no producer, and the reader reports a corrupt one.
  std::string Producer =
      expectedToOptional(getBitcodeProducerString(Buffer)).value_or("");
  StringRef Version = Producer;
  unsigned Major = 0;
  if (!Version.consume_front("LLVM") ||
      StringRef(Version).consumeInteger(10, Major) ||
      Major <= LLVM_VERSION_MAJOR)
    return Error::success();
  return failure(
      File.Name + " was written by LLVM " + printable(Version) +
      ", which is newer than this linker's LLVM " LLVM_VERSION_STRING +
      help("compile it with a rustc or Clang of LLVM " +
           Twine(LLVM_VERSION_MAJOR) +
           " or older (rustc -vV shows it), or rebuild ptxforge with LLVM " +
           Twine(Major)));
}

/// LLVM's parser recurses into every bracket.
static bool nestsTooDeep(StringRef Text) {
  size_t Depth = 0;
  for (size_t At = 0; At < Text.size(); ++At) {
    char C = Text[At];
    if (C == '"' || C == ';')
      At = std::min(Text.find(C == ';' ? '\n' : '"', At + 1), Text.size());
    else if (C == '(' || C == '[' || C == '{' || C == '<')
      ++Depth;
    else if ((C == ')' || C == ']' || C == '}' || C == '>') && Depth)
      --Depth;
    if (Depth > MaxTextNesting)
      return true;
  }
  return false;
}

/// LLVM goes down the whole chain for each alias in it. A short cycle passes,
/// and is reported later.
static Error validateAliases(const InputFile &File, const Module &M) {
  for (const GlobalAlias &First : M.aliases()) {
    SmallPtrSet<const Value *, 8> Chain;
    for (const Value *Link = &First;
         isa_and_nonnull<GlobalAlias, ConstantExpr>(Link);
         Link = cast<User>(Link)->getOperand(0)) {
      if (isa<GlobalAlias>(Link) && !Chain.insert(Link).second)
        break;
      if (Chain.size() > MaxAliasChain)
        return failure(File.Name +
                       ": a chain of aliases is longer than the limit of " +
                       Twine(MaxAliasChain) +
                       note("from " + displayName(First.getName())) +
                       help("have each alias name the object itself"));
    }
  }
  return Error::success();
}

/// Text is turned into bitcode, so that its dead functions too are never read:
/// they would go on using what the importer has moved to another module.
static Expected<std::unique_ptr<MemoryBuffer>>
assembleText(const InputFile &File, LLVMContext &Reporter,
             DataLayoutCallbackTy OnLayout) {
  StringRef Text = File.Bytes;
  Text.consume_front("\xef\xbb\xbf");
  if (nestsTooDeep(Text))
    return failure(File.Name + ": brackets nest deeper than the limit of " +
                   Twine(MaxTextNesting));
  auto Copy = MemoryBuffer::getMemBufferCopy(Text, File.Name);
  LLVMContext Context;
  Context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *Info, void *To) {
        static_cast<LLVMContext *>(To)->diagnose(*Info);
      },
      &Reporter);
  auto M = std::make_unique<Module>(File.Name, Context);
  SMDiagnostic Fault;
  bool Failed =
      parseAssemblyInto(*Copy, M.get(), nullptr, Fault, nullptr, OnLayout);
  if (Failed)
    return failure(
        File.Name + ":" + Twine(Fault.getLineNo()) + ":" +
        Twine(Fault.getColumnNo() + 1) +
        ": not valid LLVM IR: " + printable(Fault.getMessage()) +
        note(printable(Fault.getLineContents().rtrim().take_front(200))));
  if (Error E = validateAliases(File, *M))
    return E;

  std::string Faults;
  raw_string_ostream OS(Faults);
  bool BadDebugInfo = false; // Found again, and dropped, after linking.
  if (verifyModule(*M, &OS, &BadDebugInfo))
    return failure(File.Name + ": invalid IR: " +
                   printable(StringRef(Faults).split('\n').first));
  SmallVector<char, 0> Bytes;
  BitcodeWriter Writer(Bytes);
  Writer.writeModule(*M);
  Writer.writeStrtab();
  return std::make_unique<SmallVectorMemoryBuffer>(
      std::move(Bytes), File.Name, /*RequiresNullTerminator=*/false);
}

static Error validateKind(const InputFile &File) {
  if (File.Bytes.empty())
    return failure(File.Name + ": the file is empty" + help(InputKinds));
  switch (identify_magic(File.Bytes)) {
  case file_magic::bitcode:
    return Error::success();
  case file_magic::elf_relocatable:
  case file_magic::elf_executable:
  case file_magic::elf_shared_object:
  case file_magic::macho_object:
  case file_magic::coff_object:
    return failure(File.Name +
                   ": is a native object, for a host or already assembled, not "
                   "LLVM bitcode" +
                   help(InputKinds));
  case file_magic::archive:
    return failure(File.Name + ": is an archive within an archive" +
                   help("name the inner archive on the command line"));
  case file_magic::cuda_fatbinary:
    return failure(File.Name + ": is a fatbin, not LLVM bitcode" +
                   help(InputKinds));
  default:
    if (StringRef Head = File.Bytes.take_front(4096);
        Head.contains("\n.version ") && Head.contains("\n.target sm_"))
      return failure(File.Name + ": is PTX, not LLVM bitcode" +
                     help(InputKinds));
    if (File.Bytes.take_front(4096).contains('\0'))
      return failure(File.Name + ": unknown file format" + help(InputKinds));
    return Error::success();
  }
}

bool isForeignText(const InputFile &File) {
  // A member of an archive is named "archive(member)".
  if (is_contained({"", ".ll", ".bc", ".o"},
                   sys::path::extension(File.Name).lower()) ||
      File.Name.ends_with(')') || errorToBool(validateKind(File)) ||
      !isOtherText(File.Bytes))
    return false;
  // IR that only declares is still IR.
  Activity Doing(Activity::Reading, File.Name);
  LLVMContext Context;
  return errorToBool(assembleText(File, Context, [](StringRef, StringRef) {
                       return std::optional(dataLayout());
                     }).takeError());
}

/// Older layouts of nvptx64 differ only in types that were not yet in use.
static bool isCompatible(StringRef Layout) {
  std::optional<DataLayout> DL = expectedToOptional(DataLayout::parse(Layout));
  return DL && DL->isLittleEndian() && DL->getAllocaAddrSpace() == 0 &&
         all_of(seq(6U), [&](unsigned Space) {
           return DL->getPointerSizeInBits(Space) == 64;
         });
}

Expected<std::unique_ptr<Module>> readModule(const InputFile &File,
                                             LLVMContext &Context) {
  Activity Doing(Activity::Reading, File.Name);
  if (Error E = validateKind(File))
    return E;
  if (isForeignText(File))
    return failure(File.Name + ": is a " + sys::path::extension(File.Name) +
                   " file, not LLVM bitcode or IR" +
                   help("ptxcc compiles sources"));
  noteModule(File.Name, File.Bytes.size());
  std::string Layout;
  auto OnLayout = [&](StringRef, StringRef Given) {
    Layout = Given;
    return std::optional(dataLayout());
  };

  std::unique_ptr<Module> M;
  MemoryBufferRef Buffer(File.Bytes, File.Name);
  if (identify_magic(File.Bytes) != file_magic::bitcode) {
    std::unique_ptr<MemoryBuffer> Bitcode;
    if (Error E = assembleText(File, Context, OnLayout).moveInto(Bitcode))
      return E;
    if (Error E =
            getOwningLazyBitcodeModule(std::move(Bitcode), Context, true, true)
                .moveInto(M))
      return badBitcode(File, std::move(E));
  } else if (Error Newer = validateProducer(File, Buffer)) {
    return Newer;
  } else if (auto All = expectedToOptional(getBitcodeModuleList(Buffer));
             All && All->size() > 1) {
    return failure(File.Name + ": holds " + Twine(All->size()) + " modules" +
                   help("take them apart with llvm-modextract"));
  } else if (Error E = getLazyBitcodeModule(Buffer, Context, true, true,
                                            ParserCallbacks(OnLayout))
                           .moveInto(M)) {
    return badBitcode(File, std::move(E));
  }

  const Triple &Arch = M->getTargetTriple();
  if (!Arch.empty() && Arch.getArch() != Triple::nvptx64)
    return failure(File.Name + " is built for " + printable(Arch.str()) +
                   ", not for " + TargetTriple +
                   help("rebuild it with --target=" + TargetTriple));
  if (!isCompatible(Layout))
    return failure(File.Name + " has the data layout \"" + printable(Layout) +
                   "\", which does not fit " + TargetTriple +
                   help("rebuild it with 64-bit pointers in every address "
                        "space"));
  if (Error E = validateAliases(File, *M))
    return E;
  if (File.IsUnprepared)
    prepareRust(*M);
  return M;
}

bool isWrittenByRustc(const Module &M) {
  auto NamesRustc = [](const MDNode *Node) {
    const auto *Text = Node->getNumOperands()
                           ? dyn_cast_or_null<MDString>(Node->getOperand(0))
                           : nullptr;
    return Text && Text->getString().starts_with("rustc version ");
  };
  const NamedMDNode *Producers = M.getNamedMetadata("llvm.ident");
  return Producers && Producers->getNumOperands() &&
         all_of(Producers->operands(), NamesRustc);
}

bool isFromRustc(const Module &M) {
  return isWrittenByRustc(M) &&
         none_of(M.globals(), [](const GlobalVariable &GV) {
           return GV.getName().starts_with(RustObjectStamp);
         });
}

} // namespace ptxforge
