ptxforge_add_sources(ptxforge_passes
  Channels.cpp
  ConnectStd.cpp
  ListStatics.cpp
  LowerThreadLocals.cpp
  ShareCopies.cpp
  ShareIndirectCalls.cpp
  ShareStacks.cpp)
