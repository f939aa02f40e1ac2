ptxforge_add_sources(ptxforge_target
  Assemble.cpp
  Occupancy.cpp
  PtxasErrors.cpp
  Toolkit.cpp
  Tools.cpp)
