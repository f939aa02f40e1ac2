ptxforge_add_sources(ptxforge_passes
  Analyses.cpp
  Optimize.cpp)
