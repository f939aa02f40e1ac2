// The twins of src/, as CUDA programmers write them: the same algorithms and
// layouts, with int indices, no checks, and __restrict__.

#include "../programs/common.cuh"

#include "finance.cuh"
#include "genomics.cuh"
#include "graphics.cuh"
#include "graphs.cuh"
#include "learning.cuh"
#include "physics.cuh"
#include "signals.cuh"
#include "tables.cuh"
