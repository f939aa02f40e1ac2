// CUB names this instruction whatever the PTX version, so it must be declared.
// If it is used, ptxcc raises the version.

#pragma push_macro("__cccl_ptx_isa")
#undef __cccl_ptx_isa
#define __cccl_ptx_isa 760ULL
#include_next <cuda/__ptx/instructions/generated/bmsk.h>
#pragma pop_macro("__cccl_ptx_isa")
