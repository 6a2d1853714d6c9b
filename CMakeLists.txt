cmake_minimum_required(VERSION 3.25)
project(Tumult VERSION 0.1.0 LANGUAGES C CXX)

set(TUMULT_BACKEND raw CACHE STRING "Where kernels run: raw, kokkos or cuda")
set_property(CACHE TUMULT_BACKEND PROPERTY STRINGS raw kokkos cuda)
option(TUMULT_FLOAT "Compute in single precision" OFF)
option(TUMULT_NATIVE "Use every instruction of this machine's processor" ON)
option(TUMULT_PYTHON "Build the Python extension" OFF)
option(TUMULT_TESTS "Build the C++ tests and benchmarks" ON)

find_package(MPI QUIET COMPONENTS C)
option(TUMULT_MPI "Run on several ranks" ${MPI_C_FOUND})

include(cmake/Compiler.cmake)
include(cmake/Backend.cmake)
add_subdirectory(src)

if(TUMULT_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
  add_subdirectory(tests/fuzz)
  add_subdirectory(benchmarks)
endif()
