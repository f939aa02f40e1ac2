// The twins of src/: the same algorithms and layouts, with int indices, no
// checks, and __restrict__.

#include "../programs/common.cuh"

#include <climits>

#include "graphs.cuh"
#include "records.cuh"
#include "science.cuh"
#include "signals.cuh"
