#include "support/BuildId.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/MathExtras.h"
#include <link.h>

using namespace llvm;

namespace ptxforge {

static int readBuildId(dl_phdr_info *Program, size_t, void *Result) {
  for (const auto &Segment :
       ArrayRef(Program->dlpi_phdr, Program->dlpi_phnum)) {
    if (Segment.p_type != PT_NOTE)
      continue;
    uintptr_t Address = Program->dlpi_addr + Segment.p_vaddr;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    StringRef Notes(reinterpret_cast<char *>(Address), Segment.p_memsz);
    while (Notes.size() >= sizeof(Elf64_Nhdr)) {
      const auto *Note = reinterpret_cast<const Elf64_Nhdr *>(Notes.data());
      size_t Start = alignTo(sizeof(*Note) + Note->n_namesz, Segment.p_align);
      if (Note->n_type == NT_GNU_BUILD_ID)
        *static_cast<std::string *>(Result) =
            toHex(Notes.substr(Start, Note->n_descsz), /*LowerCase=*/true);
      Notes = Notes.substr(alignTo(Start + Note->n_descsz, Segment.p_align));
    }
  }
  return 1; // The program comes before its libraries.
}

std::string buildId() {
  std::string Id;
  dl_iterate_phdr(readBuildId, &Id);
  if (Id.empty())
    reportFatalInternalError("this program was linked without --build-id");
  return Id;
}

} // namespace ptxforge
