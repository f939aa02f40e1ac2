// The part of nvcc's language that Clang lacks, with or without a toolkit.
// Annotations and the indices get their meaning in PrepareCuda.cpp.

#pragma once
#pragma clang system_header

#define __PTXFORGE_ANNOTATE(name, ...)                                         \
  __attribute__((annotate("ptxforge." name, ##__VA_ARGS__)))
#define __PTXFORGE_LIST(...) __VA_ARGS__

#undef __cluster_dims__
#define __cluster_dims__(...)                                                  \
  __PTXFORGE_ANNOTATE("cluster_dims" __VA_OPT__(, ) __VA_ARGS__)

// Each of its one or two arguments is a list in parentheses.
#undef __block_size__
#define __block_size__(threads, ...)                                           \
  __PTXFORGE_ANNOTATE("block_size", __PTXFORGE_LIST threads)                   \
  __VA_OPT__(__PTXFORGE_ANNOTATE("cluster_dims", __PTXFORGE_LIST __VA_ARGS__))

#undef __maxnreg__
#define __maxnreg__(n) __PTXFORGE_ANNOTATE("maxnreg", n)

// These only advise the optimizer.
#undef __inline_hint__
#define __inline_hint__
#undef __local_maxnreg__
#define __local_maxnreg__(n)
#undef __nv_pure__
#define __nv_pure__

#undef __managed__
#define __managed__ __attribute__((device)) __PTXFORGE_ANNOTATE("managed")

// Clang's own have special types, which cannot be copied.
extern __device__ const uint3 threadIdx asm("ptxforge.tid");
extern __device__ const uint3 blockIdx asm("ptxforge.ctaid");
extern __device__ const dim3 blockDim asm("ptxforge.ntid");
extern __device__ const dim3 gridDim asm("ptxforge.nctaid");
