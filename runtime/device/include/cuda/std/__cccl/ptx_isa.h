// CCCL assumes the newest PTX version of its toolkit. This header stands in
// front of its own, and gives it the version of the module instead.

#pragma once

#include_next <cuda/std/__cccl/ptx_isa.h>

#undef __cccl_ptx_isa
#define __cccl_ptx_isa (__PTXFORGE_PTX__ * 10ULL)

#if __PTXFORGE_PTX__ < 80
#undef __cccl_lib_local_barrier_arrive_tx
#undef __cccl_lib_experimental_ctk12_cp_async_exposure
#endif
