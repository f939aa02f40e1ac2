ptxforge_add_sources(ptxforge_linker
  Builtins.cpp
  Importer.cpp
  Runtime.cpp
  SymbolTable.cpp
  TargetClaims.cpp
  WhyLive.cpp)

# Builtins.cpp holds these as strings, so that ptxld needs no file beside it.
foreach(name c.ll math.ll)
  set(source ${PROJECT_SOURCE_DIR}/runtime/device/builtins/${name})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"ll(@text@)ll\"" @ONLY)
endforeach()
