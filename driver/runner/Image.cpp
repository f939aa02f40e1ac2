#include "driver/runner/Image.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include <cstring>
#include <elf.h>

using namespace llvm;

namespace ptxforge {

namespace {
struct FatbinHeader {
  uint32_t Magic;
  uint16_t Version, HeaderSize;
  uint64_t Size;
};
} // namespace

static constexpr StringLiteral FatbinMagic = "\x50\xed\x55\xba";

template <typename Header> static Header headerOf(StringRef Bytes) {
  Header Result = {};
  std::memcpy(&Result, Bytes.data(), std::min(Bytes.size(), sizeof Result));
  return Result;
}

static bool isWhole(StringRef Bytes) {
  auto Holds = [&](uint64_t Offset, uint64_t Size) {
    return Offset <= Bytes.size() && Size <= Bytes.size() - Offset;
  };
  if (Bytes.starts_with(FatbinMagic)) {
    auto Header = headerOf<FatbinHeader>(Bytes);
    return Holds(0, sizeof Header) && Holds(Header.HeaderSize, Header.Size);
  }
  // The tables of sections and of segments come last.
  auto Header = headerOf<Elf64_Ehdr>(Bytes);
  return Holds(0, sizeof Header) &&
         Holds(Header.e_shoff, Header.e_shnum * sizeof(Elf64_Shdr)) &&
         Holds(Header.e_phoff, Header.e_phnum * sizeof(Elf64_Phdr));
}

Expected<Image> Image::read(StringRef Path) {
  Expected<std::unique_ptr<MemoryBuffer>> File = readFile(Path);
  if (!File)
    return File.takeError();
  StringRef Bytes = (*File)->getBuffer();
  std::string Name = printable(Path);
  bool IsText = !Bytes.starts_with(ELFMAG) && !Bytes.starts_with(FatbinMagic);
  if (IsText && (Bytes.empty() || Bytes.rtrim('\0').contains('\0') ||
                 Path.ends_with_insensitive(".rs")))
    return failure(
        Name + " is not PTX, a cubin or a fatbin" +
        help("make one with ptxcc, as in `ptxcc main.rs -o main.ptx`"));
  if (!IsText && !isWhole(Bytes))
    return failure(Name + " is cut short" + help("build it again"));
  if (IsText)
    Bytes.consume_front("\xef\xbb\xbf");
  return Image{Name, Bytes.str(), IsText};
}

std::string Image::gpu() const {
  if (IsText)
    return StringRef(Bytes)
        .split("\n.target ")
        .second.take_while([](char C) { return isAlnum(C) || C == '_'; })
        .str();
  auto Header = headerOf<Elf64_Ehdr>(Bytes);
  if (StringRef(Bytes).starts_with(FatbinMagic) || Header.e_machine != EM_CUDA)
    return "";
  // The number has moved up a byte since version 8 of the format.
  unsigned Shift = Header.e_ident[EI_ABIVERSION] >= 8 ? 8 : 0;
  return "sm_" + utostr(Header.e_flags >> Shift & 0xff);
}

} // namespace ptxforge
