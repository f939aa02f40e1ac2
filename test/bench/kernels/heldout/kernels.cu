// The twins of src/, as CUDA programmers write them: the same algorithms and
// layouts, with int indices, no checks, and __restrict__.

#include "../programs/common.cuh"

#include "graphics.cuh"
#include "learning.cuh"
#include "physics.cuh"
#include "search.cuh"
#include "tables.cuh"
