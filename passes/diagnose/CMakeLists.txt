ptxforge_add_sources(ptxforge_passes
  DiagnoseBarriers.cpp
  DiagnoseInstructions.cpp
  DiagnoseLanguage.cpp
  DiagnoseMemory.cpp
  DiagnoseSizes.cpp
  DiagnoseUndefined.cpp
  ReportFindings.cpp)
