// The kernels of src/ in CUDA C++. It has no functions for wgmma, nor for mma
// of 8-bit floats, so the twins of those are plain loops.

#include <cooperative_groups.h>
#include <cuda.h>
#include <cuda/ptx>
#include <cuda_fp8.h>
#include <cuda_pipeline_primitives.h>
#include <mma.h>

namespace ptx = cuda::ptx;
namespace wmma = nvcuda::wmma;
using cooperative_groups::this_cluster;

#define KERNEL extern "C" __global__ __launch_bounds__(128) void
#define PAIR KERNEL __cluster_dims__(2)
#define WORDS (const unsigned *X, unsigned *Y)
#define MAP const __grid_constant__ CUtensorMap
#define T threadIdx.x
#define I (blockIdx.x * 128 + threadIdx.x)

__device__ inline void init(uint64_t *Barrier, unsigned Arrivals) {
  ptx::mbarrier_init(Barrier, Arrivals);
  ptx::fence_mbarrier_init(ptx::sem_release, ptx::scope_cluster);
  ptx::fence_proxy_async(ptx::space_shared);
}

__device__ inline void initExpecting(uint64_t *Barrier, unsigned Bytes) {
  init(Barrier, 1);
  ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta,
                                 ptx::space_shared, Barrier, Bytes);
}

__device__ inline void await(uint64_t *Barrier, unsigned Parity = 0) {
  while (!ptx::mbarrier_try_wait_parity(Barrier, Parity))
    ;
}

template <class Piece> __device__ inline void reverse WORDS {
  __shared__ Piece Run[128];
  constexpr unsigned Size = sizeof(Piece);
  __pipeline_memcpy_async(&Run[T], (const Piece *)X + T, Size,
                          T % 3 ? 0 : Size);
  __pipeline_commit();
  __pipeline_commit();
  __pipeline_wait_prior(1);
  __syncthreads();
  ((Piece *)Y)[T] = Run[127 - T];
}
KERNEL copy_4 WORDS { reverse<unsigned>(X, Y); }
KERNEL copy_8 WORDS { reverse<uint2>(X, Y); }
KERNEL copy_16 WORDS { reverse<uint4>(X, Y); }

KERNEL pipeline WORDS {
  __shared__ unsigned Stages[2][32];
  __shared__ uint64_t Full[2], Free[2];
  if (T == 0)
    for (int Stage = 0; Stage < 2; ++Stage) {
      init(&Full[Stage], 32);
      init(&Free[Stage], 3);
    }
  __syncthreads();
  unsigned Sum = 0;
  for (int Run = 0; Run < 5; ++Run) {
    int Stage = Run % 2, Parity = Run / 2 % 2;
    if (T >= 96) {
      await(&Free[Stage], !Parity);
      __pipeline_memcpy_async(&Stages[Stage][T % 32], X + 32 * Run + T % 32, 4);
      ptx::cp_async_mbarrier_arrive_noinc(&Full[Stage]);
      continue;
    }
    await(&Full[Stage], Parity);
    Sum += Stages[Stage][31 - T % 32];
    __syncwarp();
    if (T % 32 == 0)
      ptx::mbarrier_arrive(&Free[Stage]);
  }
  Y[T] = Sum;
  __syncthreads();
}

KERNEL bulk_both_ways WORDS {
  __shared__ alignas(16) unsigned Run[128];
  __shared__ uint64_t Landed;
  if (T == 0) {
    init(&Landed, 1);
    ptx::mbarrier_expect_tx(ptx::sem_relaxed, ptx::scope_cta, ptx::space_shared,
                            &Landed, 512);
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, Run, X, 512,
                       &Landed);
    ptx::mbarrier_arrive(&Landed);
  }
  __syncthreads();
  while (!ptx::mbarrier_test_wait_parity(&Landed, 0))
    ;
  Run[T] = ~Run[T];
  ptx::fence_proxy_async(ptx::space_shared);
  __syncthreads();
  if (T == 0) {
    ptx::cp_async_bulk(ptx::space_global, ptx::space_shared, Y, Run, 512);
    ptx::cp_async_bulk_commit_group();
    ptx::cp_async_bulk_wait_group(ptx::n32_t<0>());
  }
}

template <int Rank>
__device__ inline void box(const CUtensorMap &X, const CUtensorMap &Y) {
  __shared__ alignas(128) unsigned Box[128];
  __shared__ uint64_t Landed;
  int From[Rank] = {4}, To[Rank] = {8};
  for (int Axis = 1; Axis < Rank; ++Axis)
    From[Axis] = 1;
  if (T != 0)
    return;
  asm volatile("prefetch.tensormap [%0];" ::"l"(&X));
  initExpecting(&Landed, 512);
  ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, Box, &X,
                            From, &Landed);
  await(&Landed);
  ptx::cp_async_bulk_tensor(ptx::space_global, ptx::space_shared, &Y, To, Box);
  ptx::cp_async_bulk_commit_group();
  ptx::cp_async_bulk_wait_group_read(ptx::n32_t<0>());
}
KERNEL box_1(MAP X, MAP Y) { box<1>(X, Y); }
KERNEL box_2(MAP X, MAP Y) { box<2>(X, Y); }
KERNEL box_3(MAP X, MAP Y) { box<3>(X, Y); }
KERNEL box_4(MAP X, MAP Y) { box<4>(X, Y); }
KERNEL box_5(MAP X, MAP Y) { box<5>(X, Y); }

template <int Columns>
__device__ inline void tile(const CUtensorMap &X, unsigned *Y) {
  constexpr int Width = Columns < 32 ? Columns : 32;
  __shared__ alignas(1024) unsigned Panels[Columns / Width][16 * Width];
  __shared__ uint64_t Landed;
  if (T == 0) {
    initExpecting(&Landed, sizeof(Panels));
    for (int Panel = 0; Panel < Columns / Width; ++Panel) {
      int At[] = {4 + Panel * Width, -2};
      ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global,
                                Panels[Panel], &X, At, &Landed);
    }
  }
  __syncthreads();
  await(&Landed);
  for (int N = T; N < 16 * Columns; N += 128) {
    int Word = N / Columns * Width + N % Width;
    Y[N] = Panels[N % Columns / Width][Word ^ (Word / 32 % (Width / 4) * 4)];
  }
}
KERNEL tile_32(MAP X, unsigned *Y) { tile<8>(X, Y); }
KERNEL tile_64(MAP X, unsigned *Y) { tile<16>(X, Y); }
KERNEL tile_128(MAP X, unsigned *Y) { tile<32>(X, Y); }
KERNEL tile_256(MAP X, unsigned *Y) { tile<64>(X, Y); }

KERNEL __cluster_dims__(2, 2) cluster_places WORDS {
  auto Cluster = this_cluster();
  unsigned Place[] = {Cluster.block_rank(),    Cluster.num_blocks(),
                      Cluster.block_index().x, Cluster.block_index().y,
                      Cluster.dim_blocks().y,  __clusterIdx().x,
                      __clusterIdx().y,        __clusterGridDimInClusters().x};
  for (int N = 0; N < 8 && T == 0; ++N)
    Y[8 * (blockIdx.y * 4 + blockIdx.x) + N] = Place[N];
}

template <class Type> __device__ inline Type *other(Type *Mine) {
  return this_cluster().map_shared_rank(Mine, this_cluster().block_rank() ^ 1);
}

PAIR cluster_reads WORDS {
  __shared__ unsigned Mine[128];
  Mine[T] = X[I];
  this_cluster().sync();
  unsigned Word = *other(&Mine[T]);
  this_cluster().barrier_arrive();
  Y[I] = Word;
  this_cluster().barrier_wait();
}

PAIR cluster_writes WORDS {
  __shared__ unsigned Theirs[128];
  __shared__ uint64_t Written;
  if (T == 0)
    init(&Written, 128);
  this_cluster().sync();
  *other(&Theirs[T]) = X[I];
  ptx::mbarrier_arrive(ptx::sem_release, ptx::scope_cluster, ptx::space_cluster,
                       other(&Written));
  while (!ptx::mbarrier_try_wait_parity(ptx::sem_acquire, ptx::scope_cluster,
                                        &Written, 0))
    ;
  Y[I] = Theirs[T];
}

PAIR cluster_sends WORDS {
  __shared__ alignas(16) unsigned Mine[128], Theirs[128];
  __shared__ uint64_t Landed;
  Mine[T] = X[I];
  ptx::fence_proxy_async();
  if (T == 0)
    initExpecting(&Landed, 512);
  this_cluster().sync();
  if (T == 0)
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_shared, other(Theirs),
                       Mine, 512, other(&Landed));
  await(&Landed);
  Y[I] = Theirs[T];
  this_cluster().sync();
}

PAIR cluster_multicasts WORDS {
  __shared__ alignas(16) unsigned Ours[128];
  __shared__ uint64_t Landed;
  if (T == 0)
    initExpecting(&Landed, 512);
  this_cluster().sync();
  if (I == 0)
    ptx::cp_async_bulk(ptx::space_cluster, ptx::space_global, Ours, X, 512,
                       &Landed, uint16_t(3));
  await(&Landed);
  Y[I] = Ours[T];
  this_cluster().sync();
}

template <class Factor, class Sum, int K, int Step = 16, class Stored = Factor>
__device__ inline void byWarps WORDS {
  wmma::fragment<wmma::matrix_a, 16, 16, Step, Factor, wmma::row_major> A;
  wmma::fragment<wmma::matrix_b, 16, 16, Step, Factor, wmma::col_major> B;
  wmma::fragment<wmma::accumulator, 16, 16, Step, Sum> C;
  wmma::fill_fragment(C, Sum());
  for (int First = 0; First < K; First += Step) {
    wmma::load_matrix_sync(A, (const Stored *)X + T / 32 * 16 * K + First, K);
    wmma::load_matrix_sync(B, (const Stored *)X + 64 * K + First, K);
    wmma::mma_sync(C, A, B, C);
  }
  wmma::store_matrix_sync((Sum *)Y + T / 32 * 256, C, 16, wmma::mem_row_major);
}
KERNEL mma_f16 WORDS { byWarps<__half, float, 16>(X, Y); }
KERNEL mma_bf16 WORDS { byWarps<__nv_bfloat16, float, 32>(X, Y); }
KERNEL mma_across WORDS { byWarps<__nv_bfloat16, float, 32>(X, Y); }
KERNEL mma_i8 WORDS { byWarps<signed char, int, 256>(X, Y); }
KERNEL mma_u8 WORDS { byWarps<unsigned char, int, 32>(X, Y); }
KERNEL mma_tf32 WORDS {
  byWarps<wmma::precision::tf32, float, 32, 8, float>(X, Y);
}

#define PLAIN(Name, Factor, Sum, K, N)                                         \
  KERNEL Name WORDS {                                                          \
    const Factor *A = (const Factor *)X, *B = A + 64 * K;                      \
    for (int At = T; At < 64 * N; At += 128) {                                 \
      Sum Total = 0;                                                           \
      _Pragma("unroll 1") for (int J = 0; J < K; ++J) Total +=                 \
          Sum(A[At / N * K + J]) * Sum(B[At % N * K + J]);                     \
      ((Sum *)Y)[At] = Total;                                                  \
    }                                                                          \
  }
PLAIN(mma_e4m3, __nv_fp8_e4m3, float, 64, 16)
PLAIN(mma_e5m2, __nv_fp8_e5m2, float, 32, 16)
PLAIN(wgmma_f16, __half, float, 16, 256)
PLAIN(wgmma_bf16, __nv_bfloat16, float, 128, 8)
PLAIN(wgmma_registers, __nv_bfloat16, float, 128, 8)
PLAIN(wgmma_across_32, __nv_bfloat16, float, 32, 16)
PLAIN(wgmma_across_64, __nv_bfloat16, float, 32, 32)
PLAIN(wgmma_across_256, __nv_bfloat16, float, 32, 128)
PLAIN(wgmma_tf32, float, float, 16, 16)
PLAIN(wgmma_i8, signed char, int, 128, 32)
PLAIN(wgmma_u8, unsigned char, int, 32, 192)
PLAIN(wgmma_e4m3, __nv_fp8_e4m3, float, 32, 96)
PLAIN(wgmma_e5m2, __nv_fp8_e5m2, float, 64, 64)

KERNEL round_tf32 WORDS {
  Y[T] =
      __float_as_uint(wmma::__float_to_tf32(__uint_as_float(X[T]))) & ~0x1fffU;
}
