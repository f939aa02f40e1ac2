// The twins of src/, as CUDA programmers write them: the same algorithms and
// layouts, with int indices, no checks, and __restrict__.

#include "../programs/common.cuh"

#include "cameras.cuh"
#include "commerce.cuh"
#include "energy.cuh"
#include "messages.cuh"
#include "sky.cuh"
