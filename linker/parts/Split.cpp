// An LLVMContext serves one thread, so a part travels as bitcode: its own
// definitions, those that it borrows, and declarations of what these name. Its
// product depends on nothing else of the module, and is made in the same way
// with a cache and without. That is why a hit gives the same bytes.

#include "linker/parts/Split.h"
#include "linker/parts/BackendErrors.h"
#include "linker/parts/Fingerprint.h"
#include "passes/utils/Locator.h"
#include "support/Activity.h"
#include "support/Progress.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DerivedTypes.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ThreadPool.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace ptxforge {

static constexpr StringLiteral AnnotationList = "nvvm.annotations";

std::string toBitcode(const Module &M) {
  SmallVector<char, 0> Bytes;
  BitcodeWriter Writer(Bytes);
  Writer.writeModule(M);
  Writer.writeStrtab();
  return {Bytes.data(), Bytes.size()};
}

std::unique_ptr<Module> fromBitcode(StringRef Bitcode, LLVMContext &Context) {
  Expected<std::unique_ptr<Module>> M =
      parseBitcodeFile(MemoryBufferRef(Bitcode, "part"), Context);
  if (!M)
    reportFatalInternalError(M.takeError());
  return std::move(*M);
}

struct Split::Piece : Part {
  std::vector<GlobalObject *> Declared = {};
  std::vector<DICompileUnit *> DebugUnits = {};
  SmallVector<StructType *, 0> NamedStructs = {};
  /// Of the definitions, and then of all, if a fingerprint covers them.
  std::optional<std::string> Hash = {};

  std::string Key = {}, Bitcode = {};
  /// Its last field is ours: under --verify-each, the hash of the part's text.
  std::optional<Product> Result = {};
  std::vector<std::string> Errors = {};
  std::shared_future<void> Done = {};

  auto definitions() const {
    return concat<GlobalObject *const>(Owned, Borrowed);
  }
  auto all() const {
    return concat<GlobalObject *const>(Owned, Borrowed, Declared);
  }
};

/// Writes parts without copying them: their globals move into an empty module,
/// and back. While it exists, what any part only declares is a declaration.
/// That reorders lists of uses, so it must not depend on which parts are
/// written.
class Split::Extractor {
public:
  explicit Extractor(const Split &S) : S(S) {
    for (const Piece &P : S.Pieces)
      for (GlobalObject *GO : P.Declared)
        if (auto [Entry, IsNew] = Hidden.try_emplace(GO); IsNew)
          exchange(*GO, Entry->second);
  }
  Extractor(const Extractor &) = delete;
  ~Extractor() {
    for (auto &[GO, Kept] : Hidden)
      exchange(*GO, Kept);
  }

  std::string write(const Piece &P);

private:
  struct Contents {
    GlobalValue::LinkageTypes Linkage = GlobalValue::ExternalLinkage;
    SmallVector<std::pair<unsigned, MDNode *>, 0> Metadata;
    Constant *Initializer = nullptr, *Personality = nullptr;
    std::unique_ptr<Function> Body;
  };
  static void exchange(GlobalObject &GO, Contents &Other);
  void exchangeDefinitions(const Piece &P);
  void addLists(const Piece &P, Module &Empty) const;

  const Split &S;
  MapVector<GlobalObject *, Contents> Hidden;
};

void Split::Extractor::exchange(GlobalObject &GO, Contents &Other) {
  if (!GO.hasExternalWeakLinkage())
    GO.setLinkage(std::exchange(Other.Linkage, GO.getLinkage()));
  auto Attached = std::exchange(Other.Metadata, {});
  GO.getAllMetadata(Other.Metadata);
  GO.clearMetadata();
  for (auto [Kind, Node] : Attached)
    GO.addMetadata(Kind, *Node);
  if (auto *GV = dyn_cast<GlobalVariable>(&GO))
    return GV->setInitializer(
        std::exchange(Other.Initializer,
                      GV->hasInitializer() ? GV->getInitializer() : nullptr));

  auto &F = cast<Function>(GO);
  F.setPersonalityFn(std::exchange(Other.Personality, F.hasPersonalityFn()
                                                          ? F.getPersonalityFn()
                                                          : nullptr));
  if (!Other.Body)
    Other.Body.reset(
        Function::Create(F.getFunctionType(), GlobalValue::ExternalLinkage));
  if (F.empty())
    F.splice(F.end(), Other.Body.get());
  else
    Other.Body->splice(Other.Body->end(), &F);
}

void Split::Extractor::exchangeDefinitions(const Piece &P) {
  for (GlobalObject *GO : P.definitions())
    if (auto *Entry = Hidden.find(GO); Entry != Hidden.end())
      exchange(*GO, Entry->second);
}

void Split::Extractor::addLists(const Piece &P, Module &Empty) const {
  auto Add = [&](StringRef List, MDNode *Node) {
    Empty.getOrInsertNamedMetadata(List)->addOperand(Node);
  };
  if (const NamedMDNode *Flags = S.M.getModuleFlagsMetadata())
    for (const MDNode *Flag : Flags->operands())
      Add(Flags->getName(), const_cast<MDNode *>(Flag));
  for (DICompileUnit *Unit : P.DebugUnits)
    Add("llvm.dbg.cu", Unit);
  for (GlobalObject *GO : P.all())
    for (MDNode *Node : S.Annotations.lookup(GO))
      Add(AnnotationList, Node);
}

/// Puts \p GO before \p Next, or last if that is null. Returns what stood after
/// it.
static GlobalObject *moveGlobal(GlobalObject &GO, Module &To,
                                GlobalObject *Next) {
  if (auto *F = dyn_cast<Function>(&GO)) {
    Function *After = F->getParent()->getFunctionList().getNextNode(*F);
    F->removeFromParent();
    To.getFunctionList().insert(
        Next ? cast<Function>(Next)->getIterator() : To.end(), F);
    return After;
  }
  auto *GV = cast<GlobalVariable>(&GO);
  auto After = std::next(GV->getIterator());
  bool IsLast = After == GV->getParent()->global_end();
  GV->removeFromParent();
  To.insertGlobalVariable(
      Next ? cast<GlobalVariable>(Next)->getIterator() : To.global_end(), GV);
  return IsLast ? nullptr : &*After;
}

std::string Split::Extractor::write(const Piece &P) {
  Module Alone("part", S.M.getContext());
  Alone.setTargetTriple(S.M.getTargetTriple());
  Alone.setDataLayout(S.M.getDataLayout());
  addLists(P, Alone);
  exchangeDefinitions(P);
  SmallVector<
      std::tuple<GlobalObject *, GlobalValue::LinkageTypes, GlobalObject *>>
      Moved;
  for (GlobalObject *GO : P.all())
    Moved.emplace_back(GO, GO->getLinkage(), moveGlobal(*GO, Alone, nullptr));
  for (GlobalObject *GO : P.Borrowed)
    GO->setLinkage(GlobalValue::AvailableExternallyLinkage);

  std::string Bitcode = toBitcode(Alone);
  for (auto [GO, Linkage, Next] : reverse(Moved)) {
    GO->setLinkage(Linkage);
    moveGlobal(*GO, S.M, Next);
  }
  exchangeDefinitions(P);
  return Bitcode;
}

void Split::survey(Piece &P) const {
  Fingerprint Walk;
  for (GlobalObject *GO : P.definitions())
    Walk.addContents(*GO);
  P.Hash = Walk.finish();
  DenseSet<GlobalObject *> Defined(from_range, P.definitions());
  copy_if(Walk.Globals, std::back_inserter(P.Declared),
          [&](GlobalObject *GO) { return !Defined.contains(GO); });
  append_range(P.DebugUnits, Walk.DebugUnits);
  P.NamedStructs = std::move(Walk.NamedStructs);
}

void Split::promote(GlobalValue &GV) {
  if (!GV.hasLocalLinkage())
    return;
  GV.setLinkage(GlobalValue::ExternalLinkage);
  Promoted.insert(GV.getName());
}

Split::Split(Module &M, std::vector<Part> Parts, unsigned Threads,
             bool Verifies)
    : M(M), Threads(hardware_concurrency(Threads).compute_thread_count()),
      Verifies(Verifies),
      DiscardNames(M.getContext().shouldDiscardValueNames()) {
  TimeTraceScope Timer("Split");
  DenseMap<const GlobalValue *, size_t> Owners;
  for (Part &P : Parts) {
    Pieces.push_back({std::move(P)});
    for (GlobalObject *GO : Pieces.back().Owned)
      Owners[GO] = Pieces.size();
    for (GlobalObject *GO : Pieces.back().definitions())
      if (StringRef File = takeInputFile(*GO); !File.empty())
        InputFiles[GO->getName()] = File;
  }
  if (NamedMDNode *List = M.getNamedMetadata(AnnotationList))
    for (MDNode *Node : List->operands())
      if (auto *GV =
              mdconst::dyn_extract_or_null<GlobalValue>(Node->getOperand(0)))
        Annotations[GV].push_back(Node);

  if (this->Threads > 1) {
    DefaultThreadPool Pool(hardware_concurrency(Threads));
    for (Piece &P : Pieces)
      Pool.async([&] { survey(P); });
  } else {
    for (Piece &P : Pieces)
      survey(P);
  }

  for (Piece &P : Pieces) {
    for (GlobalObject *GO : concat<GlobalObject *>(P.Borrowed, P.Declared))
      promote(*GO);
    for (GlobalObject *GO : P.Owned)
      if (isa<GlobalVariable>(GO) || any_of(GO->users(), [&](const User *U) {
            const auto *I = dyn_cast<Instruction>(U);
            return !I || Owners.lookup(I->getFunction()) != Owners.lookup(GO);
          }))
        promote(*GO);
  }

  for (Piece &P : Pieces) {
    surveyHeaders(P);
    // Clang numbers these through the file, so an edit would change them all.
    if (DiscardNames)
      for (StructType *Struct : P.NamedStructs)
        Struct->setName("");
  }
}

Split::~Split() = default;

size_t Split::size() const { return Pieces.size(); }

/// The rest of the fingerprint, now that linkages are settled.
void Split::surveyHeaders(Piece &P) const {
  Fingerprint Walk;
  for (GlobalObject *GO : P.all()) {
    Walk.addHeader(*GO);
    for (MDNode *Node : Annotations.lookup(GO))
      Walk.addMetadata(Node);
  }
  if (const NamedMDNode *Flags = M.getModuleFlagsMetadata())
    for (const MDNode *Flag : Flags->operands())
      Walk.addMetadata(Flag);
  std::optional<std::string> Headers = Walk.finish();
  P.Hash = P.Hash && Headers ? std::optional(*P.Hash + *Headers) : std::nullopt;
  append_range(P.NamedStructs, Walk.NamedStructs);
}

std::unique_ptr<Module> Split::read(StringRef Bitcode,
                                    LLVMContext &Context) const {
  std::unique_ptr<Module> Copy = fromBitcode(Bitcode, Context);
  for (Function &F : *Copy)
    if (StringRef File = InputFiles.lookup(F.getName());
        !File.empty() && !F.isDeclaration())
      setInputFile(F, File);
  return Copy;
}

static std::string hashOfText(StringRef Bitcode) {
  LLVMContext Context;
  std::string Text;
  raw_string_ostream OS(Text);
  fromBitcode(Bitcode, Context)->print(OS, nullptr);
  return wideHash(Text);
}

void Split::make(Piece &P, const Task &Job, LinkCache &Cache) const {
  SignalStack Stack;
  std::string Bitcode = std::move(P.Bitcode);
  std::string Text = Verifies && Cache.isOn() ? hashOfText(Bitcode) : "";
  if (P.Result && P.Result->back() != Text)
    reportFatalInternalError("two parts that differ have the key " +
                             Twine(P.Key));
  if (!P.Result) {
    LLVMContext Context;
    Context.setDiscardValueNames(DiscardNames);
    collectErrors(Context, P.Errors);
    P.Result = Job.Work([&] { return read(Bitcode, Context); });
    P.Result->push_back(Text);
    if (P.Errors.empty())
      Cache.store(P.Key, *P.Result);
  }
  Progress::finishPart();
}

size_t Split::run(const Task &Job, LinkCache &Cache,
                  std::vector<std::string> &Errors) {
  Progress::begin(Job.Doing, Pieces.size());
  for (Piece &P : Pieces)
    if (Cache.isOn() && P.Hash)
      P.Key = LinkCache::keyOf(
          {Job.Settings, *P.Hash, std::to_string(P.Owned.size())});

  DefaultThreadPool Pool(hardware_concurrency(Threads));
  size_t Hits = 0;
  {
    TimeTraceScope Timer("Hand out parts");
    Extractor Parts(*this);
    // A heavy part that began last would leave the other threads waiting.
    SmallVector<Piece *> Queue(make_pointer_range(Pieces));
    sort(Queue, [](const Piece *A, const Piece *B) {
      return std::pair(B->Weight, A) < std::pair(A->Weight, B);
    });
    for (Piece &P : make_pointee_range(Queue)) {
      if (Cache.isOn() && P.Key.empty()) {
        P.Bitcode = Parts.write(P);
        P.Key = LinkCache::keyOf({Job.Settings, P.Bitcode});
      }
      P.Result = Cache.load(P.Key);
      Hits += P.Result.has_value();
      if (P.Result && !Verifies) {
        Progress::finishPart();
        continue;
      }
      if (P.Bitcode.empty())
        P.Bitcode = Parts.write(P);
      auto Make = [&] { make(P, Job, Cache); };
      P.Done = Threads > 1 ? Pool.async(Make)
                           : std::async(std::launch::deferred, Make).share();
    }
  }
  Job.Meanwhile();
  TimeTraceScope Timer("Collect parts");
  for (Piece &P : Pieces) {
    if (P.Done.valid())
      P.Done.wait();
    append_range(Errors, P.Errors);
    P.Result->pop_back();
    Job.Collect(std::move(*P.Result));
  }
  return Hits;
}

} // namespace ptxforge
