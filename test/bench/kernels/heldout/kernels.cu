// The twins of src/: the same algorithms and layouts, with int indices, no
// checks, and __restrict__.

#include "sums.cuh"

#include "algebra.cuh"
#include "finance.cuh"
#include "graphics.cuh"
#include "graphs.cuh"
#include "imaging.cuh"
#include "learning.cuh"
#include "records.cuh"
#include "simulation.cuh"
