#include "../loops/kernels.cu"
