// Clang's CUDA headers include this part of cuRAND, which a small toolkit
// lacks.
