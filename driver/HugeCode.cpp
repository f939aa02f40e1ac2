// A small link runs a little of nearly every part of LLVM, and spends a third
// of its time on mapping that code, page by page, and on unmapping it. This
// asks the kernel to keep the program in huge pages. The first run pays for
// that, and the page cache keeps them for the later ones. A kernel or a file
// system that cannot do so refuses, which costs nothing.

#include "llvm/Support/MathExtras.h"
#include <elf.h>
#include <span>
#include <sys/auxv.h>
#include <sys/mman.h>

/// MADV_COLLAPSE, which older headers lack.
static constexpr int CollapseAdvice = 25;

// The link has made each address equal to its offset, modulo a huge page.
__attribute__((constructor(101))) static void mapCodeInHugePages() {
  constexpr uint64_t HugePage = 2 << 20;
  // NOLINTBEGIN(performance-no-int-to-ptr)
  for (const Elf64_Phdr &Segment :
       std::span(reinterpret_cast<const Elf64_Phdr *>(getauxval(AT_PHDR)),
                 getauxval(AT_PHNUM))) {
    uint64_t Start = llvm::alignTo(Segment.p_vaddr, HugePage),
             End =
                 llvm::alignDown(Segment.p_vaddr + Segment.p_filesz, HugePage);
    if (Segment.p_type == PT_LOAD && !(Segment.p_flags & PF_W) && Start < End)
      madvise(reinterpret_cast<void *>(Start), End - Start, CollapseAdvice);
  }
  // NOLINTEND(performance-no-int-to-ptr)
}
