#include "value.h"
extern "C" __global__ void store(int *out) { *out = BASE + VALUE; }
