// `#pragma unroll` is obeyed in full while the code fits the instruction cache.

// RUN: %ptxcc %s -arch=sm_90 --disable-pass=align-records -o %t.ptx
// RUN: %ptxas -arch=sm_90 %t.ptx
// RUN: FileCheck %s < %t.ptx

template <int Rounds> __device__ void mix(const float *in, float *out) {
  __shared__ float tile[61];
  tile[threadIdx.x] = in[threadIdx.x];
  __syncthreads();
  float sum = 0;
#pragma unroll
  for (int round = 0; round < Rounds; ++round)
#pragma unroll
    for (int i = 0; i < 256; ++i)
      sum = sum * 0.5f + tile[(round * 256 + i) % 61];
  *out = sum;
}

// CHECK-LABEL: .entry whole(
// CHECK-NOT: bra
// CHECK: ret;
extern "C" __global__ void whole(const float *in, float *out) {
  mix<4>(in, out);
}

// CHECK-LABEL: .entry in_part(
// CHECK: bra
// CHECK: ret;
extern "C" __global__ void in_part(const float *in, float *out) {
  mix<64>(in, out);
}

// A loop over a local array is unrolled at any size, to keep it in registers.
// CHECK-LABEL: .entry with_array(
// CHECK-NOT: {{bra|\.local}}
// CHECK: ret;
extern "C" __global__ void with_array(const float *in, float *out) {
  float sums[16];
#pragma unroll
  for (int round = 0; round < 16; ++round) {
    sums[round] = round;
#pragma unroll
    for (int i = 0; i < 256; ++i)
      sums[round] = sums[round] * 0.5f + in[i % 61];
  }
  *out = sums[0] + sums[15];
}
