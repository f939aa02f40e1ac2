ptxforge_add_sources(ptxforge_passes
  Analyses.cpp
  Optimize.cpp
  PassControl.cpp
  PassOptions.cpp
  Stages.cpp)
