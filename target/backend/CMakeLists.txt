ptxforge_add_sources(ptxforge_target
  Machine.cpp
  Probe.cpp)
