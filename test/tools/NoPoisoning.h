// Included first in every file of a sanitized build. LLVM's inline allocators
// poison memory under AddressSanitizer, but the same allocators inside its
// uninstrumented libraries never unpoison it.

#ifndef PTXFORGE_TEST_TOOLS_NOPOISONING_H
#define PTXFORGE_TEST_TOOLS_NOPOISONING_H

#include "llvm/Support/Compiler.h"

#undef LLVM_ADDRESS_SANITIZER_BUILD
#undef __asan_poison_memory_region
#undef __asan_unpoison_memory_region
#define LLVM_ADDRESS_SANITIZER_BUILD 0
#define __asan_poison_memory_region(POINTER, SIZE)
#define __asan_unpoison_memory_region(POINTER, SIZE)

#endif
