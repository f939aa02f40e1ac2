ptxforge_add_sources(ptxforge_passes
  Analyses.cpp
  Conditions.cpp
  Optimize.cpp
  PassControl.cpp
  PassOptions.cpp
  Stages.cpp)
