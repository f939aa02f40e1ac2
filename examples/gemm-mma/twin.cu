// kernel.rs in CUDA C++, to compare the code and the times.
//
//     nvcc twin.cu -arch=sm_80 -cubin -o twin.cubin

#include <cuda_bf16.h>

constexpr unsigned Side = 128, Threads = 128, K = 64, Stages = 3;
constexpr unsigned RowBytes = 2 * K, TileBytes = Side * RowBytes;

__device__ inline unsigned swizzled(unsigned Row, unsigned Byte) {
  return Row * RowBytes + (Byte ^ (Row % 8 * 16));
}

__device__ inline void fetch(unsigned Tile, const __nv_bfloat16 *Matrix,
                             unsigned Rows, unsigned Depth, unsigned Top,
                             unsigned Left) {
  unsigned Column = threadIdx.x % 8 * 8;
#pragma unroll
  for (unsigned First = 0; First < Side; First += Threads / 8) {
    unsigned Row = First + threadIdx.x / 8;
    bool Present = Top + Row < Rows && Left + Column < Depth;
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;"
                 :
                 : "r"(Tile + swizzled(Row, 2 * Column)),
                   "l"(Matrix + size_t(Top + Row) * Depth + (Left + Column)),
                   "r"(Present ? 16 : 0)
                 : "memory");
  }
}

__device__ inline void load(unsigned (&To)[4], unsigned Address) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(To[0]), "=r"(To[1]), "=r"(To[2]), "=r"(To[3])
               : "r"(Address));
}

__device__ inline void multiply(float (&Sum)[4], const unsigned (&A)[4],
                                const unsigned *B) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 "
               "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(Sum[0]), "+f"(Sum[1]), "+f"(Sum[2]), "+f"(Sum[3])
               : "r"(A[0]), "r"(A[1]), "r"(A[2]), "r"(A[3]), "r"(B[0]),
                 "r"(B[1]));
}

extern "C" __global__ void __launch_bounds__(Threads, 2)
    gemm(const __nv_bfloat16 *A, const __nv_bfloat16 *B, __nv_bfloat162 *C,
         unsigned M, unsigned N, unsigned Depth) {
  extern __shared__ __align__(1024) char Memory[];
  unsigned Base = __cvta_generic_to_shared(Memory);
  unsigned Top = blockIdx.y * Side, Left = blockIdx.x * Side;
  unsigned Steps = (Depth + K - 1) / K;
  auto Fill = [&](unsigned Step) {
    unsigned Stage = Base + Step % Stages * 2 * TileBytes;
    if (Step < Steps) {
      fetch(Stage, A, M, Depth, Top, Step * K);
      fetch(Stage + TileBytes, B, N, Depth, Left, Step * K);
    }
    asm volatile("cp.async.commit_group;" ::: "memory");
  };
#pragma unroll
  for (unsigned Step = 0; Step < Stages - 1; ++Step)
    Fill(Step);

  unsigned Warp = threadIdx.x / 32, Lane = threadIdx.x % 32;
  unsigned Down = Warp / 2 * 64, Across = Warp % 2 * 64;
  unsigned OwnOfA = swizzled(Lane % 16, Lane / 16 * 16);
  unsigned OwnOfB = swizzled(Lane % 8 + Lane / 16 * 8, Lane / 8 % 2 * 16);
  float Sums[4][8][4] = {};
  for (unsigned Step = 0; Step < Steps; ++Step) {
    asm volatile("cp.async.wait_group %0;" ::"n"(Stages - 2) : "memory");
    __syncthreads();
    Fill(Step + Stages - 1);

    unsigned X = Base + Step % Stages * 2 * TileBytes, Y = X + TileBytes;
#pragma unroll
    for (unsigned Byte = 0; Byte < RowBytes; Byte += 32) {
      unsigned Rows[4][4], Columns[4][4];
#pragma unroll
      for (unsigned I = 0; I < 4; ++I)
        load(Rows[I], X + (OwnOfA ^ Byte) + (Down + 16 * I) * RowBytes);
#pragma unroll
      for (unsigned J = 0; J < 4; ++J)
        load(Columns[J], Y + (OwnOfB ^ Byte) + (Across + 16 * J) * RowBytes);
#pragma unroll
      for (unsigned I = 0; I < 4; ++I)
#pragma unroll
        for (unsigned J = 0; J < 8; ++J)
          multiply(Sums[I][J], Rows[I], &Columns[J / 2][J % 2 * 2]);
    }
  }

#pragma unroll
  for (unsigned I = 0; I < 4; ++I)
#pragma unroll
    for (unsigned Index = 0; Index < 4; Index += 2) {
      unsigned Row = Top + Down + 16 * I + Lane / 4 + Index * 4;
#pragma unroll
      for (unsigned J = 0; J < 8; ++J) {
        unsigned Pair = (Left + Across) / 2 + Lane % 4 + 4 * J;
        if (Row < M && Pair < N / 2)
          C[size_t(Row) * (N / 2) + Pair] =
              __floats2bfloat162_rn(Sums[I][J][Index], Sums[I][J][Index + 1]);
      }
    }
}
