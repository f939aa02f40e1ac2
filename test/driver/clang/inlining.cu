// A large function is inlined at each call, so that its closure and the array
// stay in registers. Not so if it forbids that, or when size matters.

// RUN: %ptxcc %s -arch=sm_90 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
// RUN: FileCheck %s < %t.ptx && not grep -E 'call|\.local' %t.ptx
// RUN: %ptxcc %s -arch=sm_90 -o %t.ptx -DKIND=__noinline__
// RUN: FileCheck %s --check-prefix=KEPT < %t.ptx
// RUN: %ptxcc %s -arch=sm_90 -o - -Os | FileCheck %s --check-prefix=KEPT

// CHECK: .entry twice(
// KEPT-COUNT-2: call.uni {{.*}}mix

#ifndef KIND
#define KIND
#endif

__device__ KIND void mix(float (&sums)[4], const float *in) {
#pragma unroll
  for (int i = 0; i < 512; ++i)
    sums[i % 4] = sums[i % 4] * 0.5f + in[i];
}

extern "C" __global__ void twice(const float *a, const float *b, float *out) {
  float sums[4] = {};
  mix(sums, a);
  mix(sums, b);
  *out = sums[0] * sums[1] + sums[2] * sums[3];
}
