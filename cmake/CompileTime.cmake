# Ways to compile sooner.

# Adds sources that read keys, print or only steer, and so are optimised less, to compile sooner. Call
# it last: of the copies of an inline function, the linker keeps the first.
function(tumult_cold target)
  target_sources(${target} PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
endfunction()

# Parses the given headers once for a target. Parsing them is most of the time of a small file.
function(tumult_precompile target)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU")  # the others may be compiling for a GPU as well
    return()
  endif()
  # From GCC 13 on these two depend on -O, and a header that was compiled with others is refused.
  if(CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13 AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:-munroll-only-small-loops;-mvzeroupper>")
  endif()
  list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/src/)
  foreach(header IN ITEMS <algorithm$<ANGLE-R> <filesystem$<ANGLE-R> <fmt/format.h$<ANGLE-R> ${ARGN})
    target_precompile_headers(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${header}>)
  endforeach()
endfunction()
