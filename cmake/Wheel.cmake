# A wheel may be installed on another processor than the one that built it. On x86-64 it therefore
# holds two solvers: one for the builder's level of the instruction set, and one in tumult/portable
# for any level. python/tumult/processor.py chooses between them. Other wheels are only portable.
if(NOT (SKBUILD AND TUMULT_NATIVE AND TUMULT_BACKEND STREQUAL "raw"
        AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64"))
  return()
endif()

set(probe ${PROJECT_SOURCE_DIR}/src/programs/processor_level.cpp)
try_run(TUMULT_WHEEL_LEVEL compiled SOURCES ${probe})
if(NOT TUMULT_WHEEL_LEVEL GREATER 1)
  return()
endif()

add_library(processor_level MODULE ${probe})
target_compile_definitions(processor_level PRIVATE TUMULT_WHEEL_LEVEL=${TUMULT_WHEEL_LEVEL})

# The second build takes every choice that was made for this one.
set(choices -DTUMULT_NATIVE:BOOL=OFF)
get_cmake_property(names CACHE_VARIABLES)
list(REMOVE_ITEM names TUMULT_NATIVE TUMULT_WHEEL_LEVEL)
foreach(name IN LISTS names)
  get_property(type CACHE ${name} PROPERTY TYPE)
  if(NOT type MATCHES "INTERNAL|STATIC")
    list(APPEND choices "-D${name}:STRING=$CACHE{${name}}")
  endif()
endforeach()

include(ExternalProject)
set(portable ${PROJECT_BINARY_DIR}/portable)
ExternalProject_Add(portable SOURCE_DIR ${PROJECT_SOURCE_DIR} BINARY_DIR ${portable}/build
  CMAKE_CACHE_ARGS ${choices} USES_TERMINAL_BUILD ON
  BUILD_COMMAND ${CMAKE_COMMAND} --build . --target _core
  INSTALL_COMMAND ${CMAKE_COMMAND} --install . --component python --prefix ${portable})
install(DIRECTORY ${portable}/tumult/ DESTINATION tumult/portable COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS processor_level DESTINATION tumult/portable COMPONENT python EXCLUDE_FROM_ALL)
