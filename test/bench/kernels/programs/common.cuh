// What the twins share.

#pragma once

#include <cfloat>
#include <cstdint>
#include <cuda_fp16.h>

#define R __restrict__
#define KERNEL extern "C" __global__ void
#define DEVICE static __device__ __forceinline__
#define GLOBAL(axis) (blockIdx.axis * blockDim.axis + threadIdx.axis)
constexpr unsigned ALL = 0xffffffffu;

template <class T> DEVICE T warp_sum(T v) {
  for (int bits = 16; bits > 0; bits >>= 1)
    v += __shfl_xor_sync(ALL, v, bits);
  return v;
}
DEVICE float3 operator+(float3 a, float3 b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
DEVICE float3 operator-(float3 a, float3 b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
DEVICE float3 operator*(float3 a, float3 b) {
  return {a.x * b.x, a.y * b.y, a.z * b.z};
}
DEVICE float3 operator*(float3 a, float s) {
  return {a.x * s, a.y * s, a.z * s};
}
DEVICE float dot(float3 a, float3 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
DEVICE float3 cross(float3 a, float3 b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
