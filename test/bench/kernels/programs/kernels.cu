// The twins of src/, as CUDA programmers write them: the same algorithms and
// layouts, with int indices, no checks, and __restrict__.

#include "common.cuh"

#include "crates.cuh"
#include "geometry.cuh"
#include "grids.cuh"
#include "learning.cuh"
#include "searching.cuh"
#include "simulation.cuh"
#include "tracer.cuh"
