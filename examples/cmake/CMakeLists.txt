# With 3.25 here, CMake 3.25's FindCUDAToolkit needs a library that CUDA 13 lacks.
cmake_minimum_required(VERSION 3.24)
project(saxpy LANGUAGES CXX)

find_package(ptxforge 0.1 REQUIRED)
find_package(CUDAToolkit REQUIRED)

add_executable(saxpy main.cpp)
target_link_libraries(saxpy PRIVATE CUDA::cuda_driver)

ptxforge_add_module(kernels SOURCES kernels.cu GPUS sm_80 sm_90 EMBED saxpy)
