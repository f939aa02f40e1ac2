// The twin of each kernel of src/lib.rs. Those called fast_ are compared in a
// build with --use_fast_math.

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

namespace cg = cooperative_groups;

__device__ auto warp() {
  return cg::tiled_partition<32>(cg::this_thread_block());
}

template <typename T> struct Out {
  T *pointer;
  size_t len;
};

template <typename T> __device__ T streamed(T value, Out<T> out) {
  if (threadIdx.x < out.len)
    __stcs(&out.pointer[threadIdx.x], value);
  return value;
}

__device__ void prefetch(const void *place) {
  asm volatile("prefetch.L2 [%0];" ::"l"(place));
}

#define KERNEL extern "C" __global__ __launch_bounds__(64) void
#define ITEM(name, From, To, ...)                                              \
  KERNEL name(const From *x, Out<To> out) {                                    \
    unsigned i = threadIdx.x;                                                  \
    To value = __VA_ARGS__;                                                    \
    if (i < out.len)                                                           \
      out.pointer[i] = value;                                                  \
  }

ITEM(half_add, __half, __half, __hadd_rn(x[i], x[i ^ 1]))
ITEM(half_fma, __half, __half, __hfma(x[i], x[i ^ 1], x[i ^ 2]))
ITEM(pair_mul, __half2, __half2, __hmul2_rn(x[i], x[i ^ 1]))
ITEM(pair_sub, __half2, __half2, __hsub2_rn(x[i], x[i ^ 1]))
ITEM(pair_max, __half2, __half2, __hmax2(x[i], x[i ^ 1]))
ITEM(pair_narrow, float, __half2, __floats2half2_rn(x[i], x[i ^ 1]))
ITEM(half_widen, __half, float, __half2float(x[i]))
ITEM(bfloat_add, __nv_bfloat162, __nv_bfloat162, __hadd2_rn(x[i], x[i ^ 1]))
ITEM(bfloat_fma, __nv_bfloat162, __nv_bfloat162,
     __hfma2(x[i], x[i ^ 1], x[i ^ 2]))
ITEM(bfloat_min, __nv_bfloat16, __nv_bfloat16, __hmin(x[i], x[i ^ 1]))
ITEM(bfloat_narrow, float, __nv_bfloat162,
     __floats2bfloat162_rn(x[i], x[i ^ 1]))
ITEM(byte_narrow, float, unsigned short,
     __nv_cvt_float2_to_fp8x2({x[i], x[i ^ 1]}, __NV_SATFINITE, __NV_E4M3))
ITEM(byte_widen, unsigned short, __half2,
     __nv_cvt_fp8x2_to_halfraw2(x[i] & 0xbfbf, __NV_E5M2))
ITEM(dot, int, int, __dp4a(x[i], x[i ^ 1], x[i ^ 2]))
ITEM(dot_unsigned, unsigned, unsigned, __dp4a(x[i], x[i ^ 1], 7U))
ITEM(fast_rsqrt, float, float, rsqrtf(fabsf(x[i])))
ITEM(fast_sqrt, float, float, sqrtf(fabsf(x[i])))
ITEM(fast_exp, float, float, __expf(x[i]))
ITEM(fast_ln, float, float, __logf(fabsf(x[i])))
ITEM(fast_waves, float, float, __sinf(x[i]) - __cosf(x[i]))
ITEM(fast_div, float, float, __fdividef(x[i], 3 + x[i ^ 1]))
ITEM(fast_tanh, float, float, __tanhf(x[i]))
ITEM(vector, uint4, uint4,
     make_uint4(x[i].x ^ 1, x[i].y ^ 1, x[i].z ^ 1, x[i].w ^ 1))
ITEM(stream_byte, unsigned char, unsigned char, __ldcs(&x[i]))
ITEM(stream_pair, unsigned long long, unsigned long long, __ldcs(&x[i]))
ITEM(read_only, uint4, uint4, __ldg(&x[i]))
ITEM(stream_out_byte, unsigned char, unsigned char, streamed(x[i], out))
ITEM(stream_out, uint4, uint4, streamed(x[i], out))
ITEM(prefetched, unsigned, unsigned, (prefetch(&x[63 - i]), x[i]))
ITEM(votes, unsigned, unsigned, __any_sync(~0U, x[i] > 1U << 31))
ITEM(matches, unsigned, unsigned, __match_any_sync(~0U, x[i] & 3))
ITEM(warp_sum, unsigned, unsigned, __reduce_add_sync(~0U, x[i]))
ITEM(warp_min, int, int, __reduce_min_sync(~0U, x[i]))
ITEM(warp_max, float, float, cg::reduce(warp(), x[i], cg::greater<float>()))
ITEM(warp_scan, unsigned, unsigned, cg::inclusive_scan(warp(), x[i]))
ITEM(block_count, unsigned, unsigned, __syncthreads_count(x[i] & 1))
ITEM(block_any, unsigned, unsigned, __syncthreads_or((x[i] & 63) == 1) != 0)

template <typename Pair> __device__ Pair twos(unsigned x) {
  x = (x & 0x40004000) | 0x4000;
  return reinterpret_cast<Pair &>(x);
}

KERNEL add_float(const unsigned *x, float *out) {
  atomicAdd(&out[threadIdx.x % 4], x[threadIdx.x] % 8);
}

KERNEL add_double(const unsigned *x, double *out) {
  atomicAdd(&out[threadIdx.x % 4], x[threadIdx.x] % 8);
}

KERNEL add_halves(const unsigned *x, __half2 *out) {
  atomicAdd(&out[threadIdx.x % 4], twos<__half2>(x[threadIdx.x]));
}

KERNEL add_bfloats(const unsigned *x, __nv_bfloat162 *out) {
  atomicAdd(&out[threadIdx.x % 4], twos<__nv_bfloat162>(x[threadIdx.x]));
}

KERNEL add_in_block(const unsigned *x, float *out) {
  atomicAdd_block(&out[threadIdx.x % 4], x[threadIdx.x] % 8);
}

KERNEL count_in_shared(const unsigned *x, unsigned *out) {
  __shared__ unsigned counts[64];
  unsigned i = threadIdx.x;
  counts[i] = 0;
  __syncthreads();
  atomicAdd(&counts[x[i] % 64], x[i]);
  __syncthreads();
  atomicMax(&out[i], counts[i]);
}
