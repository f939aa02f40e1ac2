// CCCL assumes the newest PTX version of its toolkit. This header stands in
// front of its own, and keeps it to the newest that the module may have.

#pragma once

#include_next <cuda/std/__cccl/ptx_isa.h>

#if __cccl_ptx_isa > __PTXFORGE_MAX_PTX__ * 10
#undef __cccl_ptx_isa
#define __cccl_ptx_isa (__PTXFORGE_MAX_PTX__ * 10ULL)
#endif

#if __PTXFORGE_MAX_PTX__ < 80
#undef __cccl_lib_local_barrier_arrive_tx
#undef __cccl_lib_experimental_ctk12_cp_async_exposure
#endif
