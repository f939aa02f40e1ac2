// A small link spends a tenth of its time on page faults in a heap that grows
// by a few pages at a time. This grows it once, and asks for huge pages, before
// LLVM's static constructors start to allocate.

#include "llvm/Support/Alignment.h"
#include <cstdlib>
#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#ifdef __GLIBC__

/// Takes up the heap below the first huge page.
static void *volatile Filler;

__attribute__((constructor(101))) static void prepareHeap() {
  constexpr int Step = 16 << 20;
  constexpr size_t HugePage = size_t(2) << 20;
  // A sanitizer's malloc refuses these.
  if (!mallopt(M_TOP_PAD, Step) || !mallopt(M_MMAP_THRESHOLD, Step))
    return;
  Filler = malloc(HugePage);
  char *Start = static_cast<char *>(Filler),
       *End = static_cast<char *>(sbrk(0));
  size_t Gap = llvm::offsetToAlignedAddr(Start, llvm::Align(HugePage));
  if (Start && Gap && End - Start > Step / 2 && End - Start < 2L * Step) {
    madvise(Start + Gap, End - Start - Gap, MADV_HUGEPAGE);
    Filler = realloc(Start, Gap);
  }
}

#endif
