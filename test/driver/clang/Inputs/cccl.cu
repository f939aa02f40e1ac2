// Kernels over CUDA's libraries. Each runs as one block of 128 threads.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace cg = cooperative_groups;

extern "C" __global__ void reverse_with_barrier(const int *in, int *out) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ __align__(16) int staged[128];
  auto block = cg::this_thread_block();
  if (block.thread_rank() == 0)
    init(&barrier, block.size());
  block.sync();
  cuda::memcpy_async(block, staged, in, cuda::aligned_size_t<16>(sizeof staged),
                     barrier);
  barrier.arrive_and_wait();
  out[threadIdx.x] = staged[127 - threadIdx.x];
}

template <int Stages> __device__ void reverse(const int *in, int *out) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, Stages>
      state;
  __shared__ int staged[128];
  auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  pipeline.producer_acquire();
  cuda::memcpy_async(block, staged, in, sizeof staged, pipeline);
  pipeline.producer_commit();
  pipeline.consumer_wait();
  out[threadIdx.x] = staged[127 - threadIdx.x];
  pipeline.consumer_release();
}

extern "C" __global__ void reverse_with_pipeline(const int *in, int *out) {
  reverse<2>(in, out);
}

extern "C" __global__ void sum(const int *in, int *out) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int part = cg::reduce(warp, in[threadIdx.x], cg::plus<int>());
  if (warp.thread_rank() == 0)
    cuda::atomic_ref<int, cuda::thread_scope_device>(*out).fetch_add(
        part, cuda::memory_order_acq_rel);
}

extern "C" __global__ void sort_and_scan(const int *in, int *out) {
  int key[1] = {in[threadIdx.x]};
  cub::BlockRadixSort<int, 128, 1>().Sort(key);
  cub::BlockScan<int, 128>().InclusiveSum(key[0], out[threadIdx.x]);
}

extern "C" __global__ void halves(const int *in, int *out) {
  __half a = __int2half_rn(in[threadIdx.x] % 16);
  __nv_bfloat16 b = __int2bfloat16_rn(in[threadIdx.x] % 16);
  out[threadIdx.x] = __half2int_rn(a * a) + __bfloat162int_rn(b + b);
}

#if __CUDA_ARCH__ >= 900
extern "C" __global__ void __cluster_dims__(1) cluster(const int *, int *out) {
  cg::this_cluster().sync();
  out[threadIdx.x] = cg::this_cluster().num_blocks();
}
#endif
