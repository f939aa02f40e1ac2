// Clang has no option for much of what nvcc accepts. So the link of ptxcc puts
// functions of ours in front of some of Clang's, with --wrap. That catches the
// calls from Clang's other source files. CMakeLists.txt lists the symbols.

#ifndef PTXFORGE_DRIVER_CLANG_WRAP_H
#define PTXFORGE_DRIVER_CLANG_WRAP_H

#include <type_traits>

/// Declares OURS, which is called in place of the function SYMBOL, and CLANGS,
/// which is that function. TYPE has the object as its first parameter.
#define PTXFORGE_WRAP(TYPE, OURS, CLANGS, SYMBOL)                              \
  std::type_identity_t<TYPE>(CLANGS) asm("__real_" SYMBOL);                    \
  /* NOLINTNEXTLINE(misc-use-internal-linkage) */                              \
  std::type_identity_t<TYPE>(OURS) asm("__wrap_" SYMBOL)

#endif
