// Comes before every .cu file when there is a CUDA toolkit. Clang's headers
// supply most of what nvcc has built in; this mends and completes them.

#pragma once
#pragma clang system_header

// What is replaced below is put out of the way, under another name.
#define threadIdx __clang_threadIdx
#define blockIdx __clang_blockIdx
#define blockDim __clang_blockDim
#define gridDim __clang_gridDim
#include <__clang_cuda_builtin_vars.h>
#undef threadIdx
#undef blockIdx
#undef blockDim
#undef gridDim

#define __ldca __clang_ldca
#define __ldcg __clang_ldcg
#define __ldcs __clang_ldcs
#define __ldcv __clang_ldcv
#define __ldlu __clang_ldlu
#define __stcg __clang_stcg
#define __stcs __clang_stcs
#define __stwb __clang_stwb
#define __stwt __clang_stwt
// Clang would read this part of cuRAND, to give it its own indices.
#define CURAND_MTGP32_KERNEL_H
#include <__clang_cuda_runtime_wrapper.h>
#undef CURAND_MTGP32_KERNEL_H
#undef __ldca
#undef __ldcg
#undef __ldcs
#undef __ldcv
#undef __ldlu
#undef __stcg
#undef __stcs
#undef __stwb
#undef __stwt

#ifndef __CUDACC_VER_MAJOR__
#define __CUDACC_VER_MAJOR__ (CUDA_VERSION / 1000)
#endif
#ifndef __CUDACC_VER_MINOR__
#define __CUDACC_VER_MINOR__ (CUDA_VERSION % 1000 / 10)
#endif
#ifndef __CUDACC_VER_BUILD__
#define __CUDACC_VER_BUILD__ 0
#endif
#define __CUDA_API_VER_MAJOR__ __CUDACC_VER_MAJOR__
#define __CUDA_API_VER_MINOR__ __CUDACC_VER_MINOR__

#undef __USE_FAST_MATH__
#ifdef __CLANG_GPU_APPROX_TRANSCENDENTALS__
#define __USE_FAST_MATH__ 1
#endif

// Cooperative groups offers clusters only to compilers that it knows.
#define _CG_CLUSTER_INTRINSICS_AVAILABLE

#include "ptxforge/keywords.h"

// nvcc has these without an #include.
#include <assert.h>
#include <ctype.h>
#include <math.h>
#include <new>
#include <stdio.h>
#include <time.h>
#include <utility>

// Loads and stores with cache hints come from the toolkit: Clang has only some,
// and its loads do not see stores. Its other functions of this header stay,
// since the optimizer understands them.
#undef __SM_32_INTRINSICS_HPP__
#define __ldg __toolkit_ldg
#define __funnelshift_l __toolkit_funnelshift_l
#define __funnelshift_lc __toolkit_funnelshift_lc
#define __funnelshift_r __toolkit_funnelshift_r
#define __funnelshift_rc __toolkit_funnelshift_rc
#include <sm_32_intrinsics.hpp>
#undef __ldg
#undef __funnelshift_l
#undef __funnelshift_lc
#undef __funnelshift_r
#undef __funnelshift_rc

#include "ptxforge/functions.h"
#if __cplusplus >= 201103L
#include "ptxforge/atomics.h"
#include "ptxforge/host_functions.h"
#endif
