ptxforge_add_sources(ptxforge_target
  Compat.cpp
  Machine.cpp
  Probe.cpp)
