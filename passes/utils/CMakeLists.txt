ptxforge_add_sources(ptxforge_passes
  Atomics.cpp
  Checks.cpp
  Comparisons.cpp
  Divergence.cpp
  IRUtils.cpp
  Locator.cpp
  RuntimeNames.cpp)
