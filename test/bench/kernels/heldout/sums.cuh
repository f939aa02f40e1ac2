#pragma once

#include "../programs/common.cuh"

template <class T> DEVICE T block_sum(T v) {
  __shared__ T sums[32];
  int lane = threadIdx.x % 32, warps = blockDim.x / 32;
  v = warp_sum(v);
  if (lane == 0)
    sums[threadIdx.x / 32] = v;
  __syncthreads();
  return warp_sum(lane < warps ? sums[lane] : T(0));
}
