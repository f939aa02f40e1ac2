// Parsing CUDA's headers takes ten times as long as a small kernel does, so
// they are precompiled. An entry of the cache has three files: the header; the
// size and time of all that it was made from; and every identifier in it.
//
// A macro of the user's that is not among those identifiers cannot change the
// header. So a sweep over -DTILE=... shares one entry, and -DNDEBUG gets its
// own.

#include "driver/clang/PrecompiledHeader.h"
#include "driver/clang/CastAlignments.h"
#include "support/BuildId.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "support/Process.h"
#include "target/Target.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/FrontendAction.h"
#include "clang/Frontend/MultiplexConsumer.h"
#include "clang/Lex/Preprocessor.h"
#include "clang/Serialization/ASTWriter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace ptxforge {

static constexpr const char *HeaderFile = "prelude.pch";
static constexpr const char *StampsFile = "stamps";
static constexpr const char *IdentifiersFile = "identifiers";

/// A line that changes when the file does.
static std::string stampOf(StringRef Path) {
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status))
    return "";
  return (Twine(Status.getSize()) + "," +
          Twine(sys::toTimeT(Status.getLastModificationTime())) + " " + Path)
      .str();
}

namespace {

/// Works in memory: no scratch folder may exist while Clang runs.
struct Precompile : clang::ASTFrontendAction {
  std::unique_ptr<clang::ASTConsumer>
  CreateASTConsumer(clang::CompilerInstance &Clang, StringRef) override {
    std::vector<std::unique_ptr<clang::ASTConsumer>> All;
    if (Clang.getLangOpts().CUDA)
      All.push_back(trustCastAlignments());
    All.push_back(std::make_unique<clang::PCHGenerator>(
        Clang.getPreprocessor(), Clang.getModuleCache(), HeaderFile, "", Header,
        Clang.getCodeGenOpts(), Clang.getFrontendOpts().ModuleFileExtensions));
    return std::make_unique<clang::MultiplexConsumer>(std::move(All));
  }

  clang::TranslationUnitKind getTranslationUnitKind() override {
    return clang::TU_Prefix;
  }

  void EndSourceFileAction() override {
    clang::CompilerInstance &Clang = getCompilerInstance();
    for (const auto &Entry : Clang.getPreprocessor().getIdentifierTable())
      Identifiers += Entry.getKey().str() + "\n";
    const clang::SourceManager &Sources = Clang.getSourceManager();
    for (const auto &Entry :
         make_range(Sources.fileinfo_begin(), Sources.fileinfo_end()))
      Stamps += stampOf(Entry.first.getName()) + "\n";
  }

  std::shared_ptr<clang::PCHBuffer> Header =
      std::make_shared<clang::PCHBuffer>();
  std::string Identifiers = "\n", Stamps;
};

} // namespace

/// The first line of the stamps is the size of the header itself.
static bool isCurrent(const CacheEntry &Entry) {
  auto Stamps = expectedToOptional(readFile(Entry.file(StampsFile)));
  uint64_t Size = 0;
  if (!Stamps || !Entry.holds({IdentifiersFile}) ||
      sys::fs::file_size(Entry.file(HeaderFile), Size))
    return false;
  auto [First, Others] = (*Stamps)->getBuffer().rtrim('\n').split('\n');
  return First == utostr(Size) &&
         all_of(split(Others, '\n'), [](StringRef Line) {
           return Line == stampOf(Line.split(' ').second);
         });
}

static Expected<CacheEntry>
precompile(const ClangArgs &Args, ArrayRef<std::string> Macros, const Job &J) {
  std::vector<std::string> Words = Args.Settings;
  append_range(Words, Macros);
  append_values(Words, "-fpch-instantiate-templates", "-x" + Args.Language,
                Args.Prelude);
  std::vector<std::string> Key = Words;
  Key.push_back(buildId());
  CacheEntry Entry(J.TheCache.folder("headers-" + J.TheTarget.gpu().Name, Key));
  Entry.claim();
  if (isCurrent(Entry))
    return Entry;

  TimeTraceScope Timer("Precompile headers");
  J.Diag.log("precompiling CUDA's headers into " + printable(Entry.path()));
  Precompile Action;
  std::unique_ptr<clang::CompilerInstance> Clang = createClang(Words, nulls());
  if (!Clang || !Clang->ExecuteAction(Action) || !Action.Header->IsComplete)
    return failure("they do not compile");
  std::string Header(Action.Header->Data.begin(), Action.Header->Data.end());
  auto Write = [&](const std::string &Folder) {
    return writeFiles({{joinPath(Folder, HeaderFile), Header},
                       {joinPath(Folder, IdentifiersFile), Action.Identifiers},
                       {joinPath(Folder, StampsFile),
                        utostr(Header.size()) + "\n" + Action.Stamps}});
  };
  if (Error E = Entry.ensure([&] { return isCurrent(Entry); }, Write))
    return E;
  return Entry;
}

Expected<std::string> precompilePrelude(const ClangArgs &Args, const Job &J) {
  std::vector<std::string> Relevant;
  // One macro may bring in code that names another.
  while (true) {
    Expected<CacheEntry> Entry = precompile(Args, Relevant, J);
    if (!Entry)
      return Entry.takeError();
    auto Identifiers = readFile(Entry->file(IdentifiersFile));
    if (!Identifiers)
      return Identifiers.takeError();
    std::vector<std::string> Named = Args.Macros;
    erase_if(Named, [&](StringRef Macro) {
      StringRef Name = Macro.drop_front(2).split('=').first.split('(').first;
      return !is_contained(Relevant, Macro) &&
             !(*Identifiers)->getBuffer().contains(("\n" + Name + "\n").str());
    });
    if (Named == Relevant)
      return Entry->file(HeaderFile);
    Relevant = std::move(Named);
  }
}

} // namespace ptxforge
