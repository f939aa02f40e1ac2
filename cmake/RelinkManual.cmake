# Run when installing. The examples lie beside docs/ in the sources but inside
# the installed manual, and the crates move too, so relative paths must follow.

set(share "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share")

function(ptxforge_replace pattern old new)
  file(GLOB_RECURSE files "${share}/${pattern}")
  foreach(file IN LISTS files)
    file(READ "${file}" text)
    string(REPLACE "${old}" "${new}" text "${text}")
    file(WRITE "${file}" "${text}")
  endforeach()
endfunction()

ptxforge_replace(doc/ptxforge/*.md "](../examples" "](examples")
ptxforge_replace(doc/ptxforge/Cargo.toml
  "../../runtime/device/rust" "../../../../ptxforge/rust")
ptxforge_replace(doc/ptxforge/Cargo.toml
  "../../runtime/host" "../../../../ptxforge/host")
ptxforge_replace(ptxforge/host/Cargo.toml "../device/rust" "../rust")
