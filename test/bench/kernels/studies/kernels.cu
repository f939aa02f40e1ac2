// The twins of src/, as CUDA programmers write them: the same algorithms and
// layouts, with int indices, no checks, and __restrict__.

#include "../programs/common.cuh"

#include <climits>

#include "earth.cuh"
#include "mechanics.cuh"
#include "minds.cuh"
#include "pictures.cuh"
#include "transport.cuh"
