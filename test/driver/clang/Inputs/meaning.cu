// Kernels to which stock Clang gives another meaning than nvcc.

#include <cooperative_groups.h>
#include <cuda_fp16.h>

extern "C" {

__global__ void hinted_loads(const int *in, int *out) {
  out[0] = in[0];
  int before = __ldcg(out);
  out[0] = in[1];
  out[2] = __ldcg(out);
  out[1] = before;
}

__global__ void hinted_halves(const int *in, __half2 *out) {
  out[0] = *(const __half2 *)in;
  __half2 before = __ldcg(out);
  out[0] = *(const __half2 *)(in + 1);
  out[2] = __ldcg(out);
  out[1] = before;
}

__global__ void vector_atomic(const float2 *in, float2 *out) {
  atomicAdd(out, *in);
}

__global__ void surface(cudaSurfaceObject_t image, int *out) {
  int before = surf1Dread<int>(image, 0);
  surf1Dwrite(before + 1, image, 0);
  *out = surf1Dread<int>(image, 0) - before;
}

__global__ void punning(const int *in, int *out) {
  out[0] = 5;
  reinterpret_cast<float *>(out)[in[2]] = 1.0F;
  out[1] = out[0];
}

__global__ void failed_new(const int *in, int *out) {
  int *block = new int[size_t(in[0]) << 26];
  if (block == nullptr) {
    out[0] = 111;
    return;
  }
  block[in[1]] = 3;
  out[0] = block[in[2]];
  delete[] block;
}

__global__ void broadcast(const int *in, int *out) {
  int value;
  if (threadIdx.x == 0)
    value = atomicAdd(out, in[0]) + 7;
  out[1 + threadIdx.x] = __shfl_sync(~0U, value, 0);
}

__global__ void power(const int *in, double *out) { *out = pow(1.1F, in[0]); }

__global__ void __cluster_dims__(2) cluster(const int *, int *out) {
  __shared__ int mine;
  auto group = cooperative_groups::this_cluster();
  mine = int(group.block_rank()) + 10;
  group.sync();
  int theirs = *group.map_shared_rank(&mine, group.block_rank() ^ 1);
  group.sync();
  out[blockIdx.x] = theirs;
}

__managed__ int total = 4;
__global__ void managed(const int *in, int *) { total += in[0]; }

__device__ __noinline__ unsigned sum(const uint3 &index) {
  return index.x + (10 * index.y);
}
__global__ void indices(const int *, unsigned *out) {
  auto copy = threadIdx;
  out[copy.x + (copy.y * blockDim.x)] = sum(threadIdx);
}

struct alignas(16) Pair {
  long first, second;
};
__global__ void builtin_atomics(const int *, int *out) {
  __nv_atomic_fetch_add(out, 2, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_BLOCK);
  __nv_atomic_min(out + 1, -int(threadIdx.x), __NV_ATOMIC_RELAXED,
                  __NV_THREAD_SCOPE_CLUSTER);
  int seen = __nv_atomic_load_n(out + 2, __NV_ATOMIC_ACQUIRE);
  while (!__nv_atomic_compare_exchange_n(
      out + 2, &seen, seen + 3, false, __NV_ATOMIC_RELEASE, __NV_ATOMIC_RELAXED,
      __NV_THREAD_SCOPE_DEVICE))
    ;
  for (Pair old{}, found; true; old = found) {
    found =
        atomicCAS((Pair *)out + 1, old, Pair{old.first + 1, old.second + 5});
    if (found.first == old.first)
      break;
  }
}
}
