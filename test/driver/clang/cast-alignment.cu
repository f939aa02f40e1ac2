// A cast to a vector type gives one wide access, as it does with nvcc.

// REQUIRES: cuda
// RUN: %ptxcc %s -arch=sm_90 -o %t.ptx && %ptxas -arch=sm_90 %t.ptx
// RUN: FileCheck %s < %t.ptx
// RUN: FileCheck --check-prefix=ALIGNED %s < %t.ptx

// CHECK-LABEL: .entry assigned(
// CHECK: ld.global.v4.b32
// CHECK: st.global.v4.b32
extern "C" __global__ void assigned(const float4 *in, float4 *out) {
  out[threadIdx.x] = in[threadIdx.x];
}

// CHECK-LABEL: .entry direct(
// CHECK: ld.global.v4.b32
// CHECK: st.global.v4.b32
extern "C" __global__ void direct(const float *in, float *out) {
  *(float4 *)&out[threadIdx.x * 4] = *(const float4 *)&in[threadIdx.x * 4];
}

// The variable is aligned to match.
// ALIGNED-DAG: .extern .shared .align 16 .b8 rows[];
// CHECK-LABEL: .entry staged(
// CHECK: st.shared.v4.b32
// CHECK: ld.shared.{{[bs]}}16
extern "C" __global__ void staged(const int4 *in, float *out) {
  extern __shared__ short rows[][72];
  *((int4 *)&rows[threadIdx.x / 8][0] + threadIdx.x % 8) = in[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = rows[threadIdx.x % 32][threadIdx.x / 32];
}

// So with a reference, in a lambda, in a member of a template.
template <typename Wide> struct Mover {
  static __device__ void move(float *to, float *from, int i) {
    [&] {
      reinterpret_cast<Wide &>(to[i]) = reinterpret_cast<Wide &>(from[i]);
    }();
  }
};

// CHECK-LABEL: .entry referred(
// CHECK: ld.global.v4.b32
// CHECK: st.global.v4.b32
extern "C" __global__ void referred(float *in, float *out, int i) {
  Mover<float4>::move(out, in, i);
}

// A cast to a lesser alignment promises nothing.
// ALIGNED-DAG: .shared .align 4 .b8 {{.*}}words[256];
// CHECK-LABEL: .entry narrowed(
// CHECK: st.shared.b8
extern "C" __global__ void narrowed(int *out, int i) {
  __shared__ int words[64];
  ((char *)words)[i] = 1;
  __syncthreads();
  *out = words[threadIdx.x];
}

// A local array is aligned for a cast in the function that it is handed to.
static __device__ void move(void *to, const void *from) {
  *(int4 *)to = *(const int4 *)from;
}

// CHECK-LABEL: .entry handed(
// CHECK: .local .align 16
// CHECK: ld.v{{4.b32|2.b64}}
extern "C" __global__ void handed(const float *in, float *out, int n) {
  const float rest[4] = {-1, float(n), -3, -4};
  move(out + 4 * threadIdx.x, threadIdx.x < n ? in + 4 * threadIdx.x : rest);
}
