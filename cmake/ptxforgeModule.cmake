# ptxforge_add_module() and ptxforge_embed(); docs/build-systems.md has their
# reference.

cmake_policy(PUSH)
cmake_policy(VERSION 3.25)

# Sets OUT to an expression for the items of TARGET's property PTXFORGE_<LIST>:
# nothing if there are none, else PREFIX and the items joined by GLUE. Through a
# property, an item may give any number of values, and hold commas and brackets.
function(_ptxforge_flags out target list prefix glue)
  set(items "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},PTXFORGE_${list}>>")
  set(joined "$<JOIN:${items},${glue}>")
  set(${out} "$<$<NOT:$<STREQUAL:${joined},>>:${prefix}${joined}>" PARENT_SCOPE)
endfunction()

function(ptxforge_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EXCLUDE_FROM_ALL"
    "FORMAT;OUTPUT;MANIFEST;EMBED"
    "SOURCES;GPUS;INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS;DEPENDS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "usage: ptxforge_add_module(<name> SOURCES <file>... "
      "[GPUS <gpu>...] [FORMAT ptx|cubin|fatbin] [EMBED <target>] ...)")
  endif()
  if(NOT TARGET ptxforge::ptxcc)
    message(FATAL_ERROR "ptxforge_add_module needs ptxcc, but this ptxforge "
      "was built with PTXFORGE_PTXCC=OFF")
  endif()

  list(LENGTH arg_GPUS gpu_count)
  if(arg_FORMAT)
    list(PREPEND arg_OPTIONS --emit=${arg_FORMAT})
  elseif(gpu_count GREATER 1)
    set(arg_FORMAT fatbin)
    string(TOLOWER "${arg_OUTPUT}" output)
    if(NOT output MATCHES "\\.(ptx|cubin|json|ll|bc)$")
      list(PREPEND arg_OPTIONS --emit=fatbin)
    endif()
  else()
    set(arg_FORMAT ptx)
  endif()
  if(NOT arg_OUTPUT)
    set(arg_OUTPUT ${name}.${arg_FORMAT})
  endif()
  cmake_path(ABSOLUTE_PATH arg_OUTPUT BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  cmake_path(GET arg_OUTPUT PARENT_PATH folders)
  set(manifest "")
  if(arg_MANIFEST)
    cmake_path(ABSOLUTE_PATH arg_MANIFEST
      BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    cmake_path(GET arg_MANIFEST PARENT_PATH folder)
    list(APPEND folders ${folder})
    set(manifest --manifest=${arg_MANIFEST})
  endif()
  list(TRANSFORM arg_DEFINITIONS REPLACE "^-D" "")
  list(TRANSFORM arg_INCLUDE_DIRECTORIES PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/
    REGEX "^([^/$]|\\$[^<])")
  _ptxforge_flags(definitions ${name} DEFINITIONS -D "$<SEMICOLON>-D")
  _ptxforge_flags(includes ${name} INCLUDE_DIRECTORIES -I "$<SEMICOLON>-I")
  _ptxforge_flags(gpus ${name} GPUS --target-cpu= "$<COMMA>")
  set(sources "")
  foreach(source IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    list(APPEND sources ${source})
  endforeach()

  # Only for a module that is embedded, since Rust's types take a second
  # compilation. LLVM IR has no header.
  string(MAKE_C_IDENTIFIER ${name} identifier)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/${name}.header/${identifier}.launch.h)
  string(TOLOWER "${arg_OUTPUT};${arg_OPTIONS}" words)
  if(words MATCHES "\\.(ll|bc);|;llvm-(ir|bc)(;|$)|emit=llvm-|;-c(;|$)")
    set(header "")
  endif()
  set(embedded "$<BOOL:$<TARGET_PROPERTY:${name},PTXFORGE_EMBEDDED>>")
  cmake_path(GET header PARENT_PATH folder)
  list(APPEND folders ${folder})

  set(depfile ${CMAKE_CURRENT_BINARY_DIR}/${name}.d)
  # An option whose value has expanded to nothing takes the next argument, so
  # none that could be lost unnoticed follows the user's.
  add_custom_command(OUTPUT ${arg_OUTPUT} ${arg_MANIFEST}
    COMMAND ${CMAKE_COMMAND} -E make_directory ${folders}
    COMMAND ptxforge::ptxcc ${sources} ${definitions} ${gpus} ${manifest}
      "$<${embedded}:--header=$<TARGET_PROPERTY:${name},PTXFORGE_HEADER>>"
      -o ${arg_OUTPUT} -MF ${depfile} -MQ ${arg_OUTPUT} ${arg_OPTIONS} ${includes}
    DEPENDS ptxforge::ptxcc ${sources} ${arg_DEPENDS}
    DEPFILE ${depfile}
    COMMENT "Building GPU module ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)
  set(all ALL)
  if(arg_EXCLUDE_FROM_ALL)
    set(all "")
  endif()
  add_custom_target(${name} ${all} DEPENDS ${arg_OUTPUT})
  set_property(TARGET ${name} PROPERTY PTXFORGE_OUTPUT ${arg_OUTPUT})
  set_property(TARGET ${name} PROPERTY PTXFORGE_HEADER "${header}")
  foreach(list DEFINITIONS INCLUDE_DIRECTORIES GPUS)
    # A quoted expression may hold a list too.
    string(REPLACE "\\;" ";" items "${arg_${list}}")
    set_property(TARGET ${name} PROPERTY PTXFORGE_${list} "${items}")
  endforeach()
  if(arg_EMBED)
    ptxforge_embed(${arg_EMBED} ${name})
  endif()
endfunction()

function(ptxforge_embed host module)
  get_property(input TARGET ${module} PROPERTY PTXFORGE_OUTPUT)
  if(NOT input)
    message(FATAL_ERROR "${module} was not made by ptxforge_add_module")
  endif()
  set_property(TARGET ${module} PROPERTY PTXFORGE_EMBEDDED ON)
  get_property(header TARGET ${module} PROPERTY PTXFORGE_HEADER)
  string(MAKE_C_IDENTIFIER ${module} name)
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${host}.ptxforge)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  set(source ${folder}/${name}.c)
  if(NOT "C" IN_LIST languages)
    set(source ${folder}/${name}.cpp)
  endif()

  file(CONFIGURE OUTPUT ${folder}/${name}.h @ONLY CONTENT [[
#pragma once
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* For cuModuleLoadData. A zero follows, which the size does not count. */
extern const unsigned char @name@[];
extern const size_t @name@_size;

#ifdef __cplusplus
}
#endif
]])
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/ptxforgeEmbed.cmake)
  set(copy "")
  if(header)
    set(copy ${folder}/${name}.launch.h)
  endif()
  add_custom_command(OUTPUT ${source} BYPRODUCTS ${copy}
    COMMAND ${CMAKE_COMMAND} -DINPUT=${input} -DOUTPUT=${source} -DNAME=${name}
      -DHEADER=${header} -DCOPY=${copy} -P ${script}
    DEPENDS ${module} ${input} ${script}
    COMMENT "Embedding GPU module ${module} in ${host}"
    VERBATIM)
  # Through a target, the rule also serves a host in another folder.
  add_custom_target(${host}_embeds_${module} DEPENDS ${source})
  add_dependencies(${host} ${host}_embeds_${module})
  set_source_files_properties(${source} TARGET_DIRECTORY ${host}
    PROPERTIES GENERATED ON)
  target_sources(${host} PRIVATE ${source})
  target_include_directories(${host} PRIVATE ${folder})
endfunction()

cmake_policy(POP)
