ptxforge_add_sources(ptxforge_passes
  ExpandAtomics.cpp
  GuardStackAtomics.cpp
  MemoryModel.cpp
  SelectAtomics.cpp)
