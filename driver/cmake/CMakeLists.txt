ptxforge_add_sources(ptxcc)
