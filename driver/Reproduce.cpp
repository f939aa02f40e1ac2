#include "driver/Reproduce.h"
#include "driver/ResponseFiles.h"
#include "linker/input/InputFiles.h"
#include "support/Activity.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "target/toolkit/Toolkit.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/TarWriter.h"
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;
using namespace llvm::opt;

namespace ptxforge {

/// The second line of version.txt. The first format has none.
static constexpr StringLiteral FormatLine = "format 2\n";

/// A thin archive only names its members, by paths that mean nothing elsewhere.
static Expected<std::unique_ptr<MemoryBuffer>> thicken(MemoryBufferRef Thin) {
  auto Archive = object::Archive::create(Thin);
  if (!Archive)
    return Archive.takeError();
  std::vector<NewArchiveMember> Members;
  Error Status = Error::success();
  for (const object::Archive::Child &Child : (*Archive)->children(Status)) {
    if (Error E = NewArchiveMember::getOldMember(Child, /*Deterministic=*/true)
                      .moveInto(Members.emplace_back()))
      return joinErrors(std::move(Status), std::move(E));
    Members.back().MemberName = sys::path::filename(Members.back().MemberName);
  }
  if (Status)
    return Status;
  return writeArchiveToBuffer(Members, SymtabWritingMode::NormalSymtab,
                              object::Archive::K_GNU, /*Deterministic=*/true,
                              /*Thin=*/false, consumeError);
}

static Error pack(TarWriter &Tar, StringRef Path, StringRef As) {
  auto Buffer = readFile(Path);
  if (!Buffer)
    return Buffer.takeError();
  if (!(*Buffer)->getBuffer().starts_with(object::ThinArchiveMagic)) {
    Tar.append(As, (*Buffer)->getBuffer());
    return Error::success();
  }
  std::string Name = printable(Path);
  Activity Doing(Activity::Reading, Name);
  auto Thick = thicken(**Buffer);
  if (!Thick)
    return failure(Name + ": " + printable(toString(Thick.takeError())));
  Tar.append(As, (*Thick)->getBuffer());
  return Error::success();
}

/// Packs the inputs, and returns the command line that refers to them.
static Expected<std::string> packCommand(TarWriter &Tar, const ArgList &Args,
                                         const Config &C) {
  std::string Lines;
  for (const Arg *A : Args) {
    std::string Line;
    switch (A->getOption().getID()) {
    case OPT_reproduce:
    case OPT_cache_dir:
    case OPT_cuda_path:
    case OPT_L:
      continue;
    case OPT_INPUT:
    case OPT_l: {
      std::string Path;
      if (Error E = findInput({A->getValue(), A->getOption().matches(OPT_l)}, C)
                        .moveInto(Path))
        return E;
      if (Path == "-" ||
          sys::fs::get_file_type(Path) == sys::fs::file_type::fifo_file)
        return failure("--reproduce cannot pack " + printable(Path) +
                       ", which can be read only once" +
                       help("save it in a file"));
      SmallString<256> Real;
      sys::fs::real_path(Path, Real);
      Line = joinPath("inputs", Real);
      if (Error E = pack(Tar, Path, Line))
        return E;
      break;
    }
    case OPT_o:
    case OPT_MF:
    case OPT_manifest:
    case OPT_header:
    case OPT_launchers:
    case OPT_time_trace_eq:
      Line = A->getOption().getPrefixedName().str() +
             sys::path::filename(A->getValue()).str();
      break;
    default:
      Line = A->getOption().getPrefixedName().str() +
             (A->getNumValues() ? A->getValue() : "");
    }
    Lines += quoteForResponseFile(Line) + "\n";
  }

  if (C.KeepRustDebugInfo && !Args.hasArg(OPT_debug))
    Lines += "--debug\n";

  // ptxas is not ours to pack, so the replay has to find a whole toolkit.
  if (C.Emit == OutputKind::Cubin || C.Emit == OutputKind::Fatbin || C.Report)
    return Lines;
  // With no libdevice in it, this folder keeps the replay from finding another.
  if (std::optional<std::string> Path = Toolkit(C.CudaPath).findLibdevice())
    if (Error E = pack(Tar, *Path, "cuda/nvvm/libdevice/libdevice.10.bc"))
      return E;
  return Lines + "--cuda-path=cuda\n";
}

Error writeReproducer(const ArgList &Args, const Config &C) {
  StringRef Path = Args.getLastArgValue(OPT_reproduce);
  // TarWriter aborts on a failed write, so it writes to memory.
  int Memory = memfd_create("tar", MFD_CLOEXEC);
  scope_exit Close([&] { close(Memory); });
  std::string MemoryPath = "/proc/self/fd/" + std::to_string(Memory);
  std::unique_ptr<TarWriter> Tar;
  if (Error E =
          TarWriter::create(MemoryPath, sys::path::stem(Path)).moveInto(Tar))
    return E;
  Expected<std::string> Command = packCommand(*Tar, Args, C);
  if (!Command)
    return Command.takeError();
  Tar->append("response.txt", *Command);
  Tar->append("version.txt", "ptxld " PTXFORGE_VERSION
                             ", LLVM " LLVM_VERSION_STRING "\n" +
                                 FormatLine.str());
  Tar.reset();
  auto Bytes = readFile(MemoryPath);
  if (!Bytes)
    return Bytes.takeError();
  return writeFiles({{Path.str(), (*Bytes)->getBuffer().str()}});
}

bool isFirstFormatReplay(StringRef ResponseFile) {
  std::string Path =
      joinPath(sys::path::parent_path(ResponseFile), "version.txt");
  if (sys::path::filename(ResponseFile) != "response.txt" ||
      !sys::fs::is_regular_file(Path))
    return false;
  auto Version = expectedToOptional(readFile(Path));
  return Version && (*Version)->getBuffer().starts_with("ptxld ") &&
         !(*Version)->getBuffer().rtrim().contains('\n');
}

} // namespace ptxforge
