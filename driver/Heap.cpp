// A small link spends a sixth of its time on page faults in a heap that grows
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

/// The linker defines these around the variables that start as zero.
extern char ZerosStart[] asm("__bss_start");
extern char ZerosEnd[] asm("_end");

__attribute__((constructor(101))) static void prepareHeap() {
  constexpr int Step = 16 << 20;
  constexpr llvm::Align HugePage = llvm::Align::Constant<2 << 20>();
  // A sanitizer's malloc refuses these.
  if (!mallopt(M_TOP_PAD, Step) || !mallopt(M_MMAP_THRESHOLD, Step))
    return;
#ifdef MADV_POPULATE_WRITE
  // The constructors write to nearly every page of these.
  char *Zeros = ZerosStart + llvm::offsetToAlignedAddr(
                                 ZerosStart, llvm::Align(getpagesize()));
  madvise(Zeros, ZerosEnd - Zeros, MADV_POPULATE_WRITE);
#endif

  // malloc writes after the filler's end, and a page that has been touched can
  // no longer be part of a huge one. So the filler stops short of it.
  constexpr size_t Margin = 4096;
  Filler = malloc(Margin / 2);
  char *Start = static_cast<char *>(Filler),
       *Huge = static_cast<char *>(sbrk(0)) + (2 * Margin);
  Huge += llvm::offsetToAlignedAddr(Huge, HugePage);
  if (!Start || Huge < Start || Huge - Start > 2L * Step)
    return;
  Filler = malloc(Huge - Start - Margin);
  if (char *End = static_cast<char *>(sbrk(0)); End > Huge)
    madvise(Huge, End - Huge, MADV_HUGEPAGE);
}

#endif
