// llvm::localCache renames each file into place, so a parallel or a killed link
// leaves no half of one. A power cut or a full disk may. So a file starts with
// a hash of its key and of the rest, which is each field after its size.

#include "support/LinkCache.h"
#include "support/BuildId.h"
#include "support/Files.h"
#include "support/Process.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Caching.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/xxhash.h"
#include <csignal>
#include <mutex>

using namespace llvm;

namespace ptxforge {

static constexpr size_t HashBytes = 16, SizeBytes = 8;
/// What localCache puts before a key, and pruneCache looks for.
static constexpr StringLiteral FilePrefix = "llvmcache-";

std::string wideHash(StringRef Bytes) {
  XXH128_hash_t Hash = xxh3_128bits(arrayRefFromStringRef(Bytes));
  std::string Result(HashBytes, '\0');
  support::endian::write64le(Result.data(), Hash.low64);
  support::endian::write64le(&Result[HashBytes / 2], Hash.high64);
  return Result;
}

LinkCache::LinkCache(StringRef Root)
    : Folder(Root.empty() ? "" : joinPath(Root, "links")) {}

std::string LinkCache::keyOf(ArrayRef<StringRef> Inputs) {
  std::string Hashes = buildId();
  for (StringRef Input : Inputs)
    Hashes += wideHash(Input);
  return toHex(wideHash(Hashes), /*LowerCase=*/true);
}

static std::string sealOf(StringRef Key, StringRef Rest) {
  return wideHash(Key.str() + wideHash(Rest));
}

static std::optional<LinkCache::Entry> decodeEntry(StringRef Key,
                                                   StringRef Bytes) {
  StringRef Rest = Bytes.substr(HashBytes);
  if (Bytes.take_front(HashBytes) != sealOf(Key, Rest))
    return std::nullopt;
  LinkCache::Entry Fields;
  while (Rest.size() >= SizeBytes) {
    Fields.emplace_back(
        Rest.substr(SizeBytes, support::endian::read64le(Rest.data())));
    Rest = Rest.substr(SizeBytes + Fields.back().size());
  }
  return Fields;
}

static std::string encodeFields(const LinkCache::Entry &Fields) {
  std::string Bytes;
  for (const std::string &Field : Fields) {
    Bytes.append(SizeBytes, '\0');
    support::endian::write64le(&Bytes[Bytes.size() - SizeBytes], Field.size());
    Bytes += Field;
  }
  return Bytes;
}

/// Gives the file of \p Key to \p Found, or else returns a way to write it.
static AddStreamFn lookUp(StringRef Folder, StringRef Key, AddBufferFn Found) {
  // Under this prefix, pruning also takes what a killed link was writing.
  FileCache Files = cantFail(localCache("ptxforge", FilePrefix + "unfinished",
                                        Folder, std::move(Found)));
  return expectedToOptional(Files(0, Key, "")).value_or(nullptr);
}

/// With its first temporary file, LLVM puts its own signal handlers in the
/// place of ours. This has it do so now, and puts ours back.
static void keepSignalHandlers() {
  struct sigaction Ours[NSIG] = {};
  for (int Signal : seq(1, NSIG))
    sigaction(Signal, nullptr, &Ours[Signal]);
  sys::SetInterruptFunction(nullptr);
  for (int Signal : seq(1, NSIG))
    sigaction(Signal, &Ours[Signal], nullptr);
}

std::optional<LinkCache::Entry> LinkCache::load(StringRef Key) {
  if (!isOn())
    return std::nullopt;
  // Not in store(), when another thread may have swapped them for a probe.
  static std::once_flag Once;
  std::call_once(Once, keepSignalHandlers);
  std::optional<Entry> Fields;
  lookUp(Folder, Key,
         [&](unsigned, const Twine &, std::unique_ptr<MemoryBuffer> File) {
           Fields = decodeEntry(Key, File->getBuffer());
         });
  return Fields;
}

static bool writeEntry(const AddStreamFn &AddStream, StringRef Key,
                       StringRef Rest) {
  auto File = expectedToOptional(AddStream(0, ""));
  if (!File)
    return false;
  auto &OS = static_cast<raw_fd_ostream &>(*(*File)->OS);
  (OS << sealOf(Key, Rest) << Rest).flush();
  bool IsWhole = !OS.has_error();
  OS.clear_error();
  return !errorToBool((*File)->commit()) && IsWhole;
}

void LinkCache::store(StringRef Key, const Entry &Fields) {
  if (!isOn() || Unwritable)
    return;
  InterruptGuard Guard;
  // The file may be there, and damaged.
  std::string Path = joinPath(Folder, FilePrefix + Key);
  std::ignore = sys::fs::remove(Path);
  bool IsThere = false;
  AddStreamFn AddStream = lookUp(
      Folder, Key, [&](unsigned, const Twine &, auto) { IsThere = true; });
  if (AddStream ? writeEntry(AddStream, Key, encodeFields(Fields)) : IsThere) {
    Grown = true;
    return;
  }
  Unwritable = true;
  std::ignore = sys::fs::remove(Path);
}

void LinkCache::prune(const CachePruningPolicy &Policy) const {
  if (Grown)
    consumeError(Expected<bool>(pruneCache(Folder, Policy)).takeError());
}

} // namespace ptxforge
