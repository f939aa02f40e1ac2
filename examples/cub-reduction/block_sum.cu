#include <cub/block/block_reduce.cuh>

extern "C" __device__ float block_sum(float value) {
  using Reduce = cub::BlockReduce<float, 256>;
  __shared__ Reduce::TempStorage storage;
  return Reduce(storage).Sum(value);
}
