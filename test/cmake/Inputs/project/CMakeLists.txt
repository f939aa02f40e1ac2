cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(ptxforge GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
  FetchContent_MakeAvailable(ptxforge)
else()
  find_package(ptxforge 0.1 REQUIRED)
endif()

add_executable(host host.c)
ptxforge_add_module(my-kernels SOURCES kernel.cu ${MORE_SOURCES} GPUS sm_90
  INCLUDE_DIRECTORIES include DEFINITIONS BASE=1000 MANIFEST kernels.json
  EMBED host)
