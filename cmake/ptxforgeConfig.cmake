# Defines ptxforge::ptxld, ptxforge::ptxcc, ptxforge::ptxrun, ptxforge::host and
# ptxforge_add_module().

include(${CMAKE_CURRENT_LIST_DIR}/ptxforgeTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/ptxforgeModule.cmake)
