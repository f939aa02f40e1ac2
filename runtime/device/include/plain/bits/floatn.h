// Newer versions of glibc take any Clang to have the host's __float128, which a
// .c or .cpp file for the GPU lacks. This header stands in front of the one
// that asks.

#pragma once

#include <features.h>

#pragma push_macro("__glibc_clang_prereq")
#undef __glibc_clang_prereq
#define __glibc_clang_prereq(major, minor) 0
#include_next <bits/floatn.h>
#pragma pop_macro("__glibc_clang_prereq")
