ptxforge_add_sources(ptxforge_target
  Compat.cpp
  InlinedLines.cpp
  Machine.cpp
  OnlyCalled.cpp
  Probe.cpp)

# See OnlyCalled.cpp.
target_link_options(ptxforge_target INTERFACE
  -Wl,--wrap=_ZNK4llvm8Function15hasAddressTakenEPPKNS_4UserEbbbbb)
