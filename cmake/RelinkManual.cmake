# Run when installing. The examples lie beside docs/ in the sources but inside
# the installed manual, and the crates move too, so relative paths must follow.

set(manual "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share/doc/ptxforge")

function(ptxforge_replace pattern old new)
  file(GLOB_RECURSE files "${manual}/${pattern}")
  foreach(file IN LISTS files)
    file(READ "${file}" text)
    string(REPLACE "${old}" "${new}" text "${text}")
    file(WRITE "${file}" "${text}")
  endforeach()
endfunction()

ptxforge_replace(*.md "](../examples" "](examples")
ptxforge_replace(Cargo.toml "../../runtime/device/rust" "../../../../ptxforge/rust")
