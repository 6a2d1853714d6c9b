find_package(GTest REQUIRED)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC tumult_options GTest::gtest)

# One program for each folder.
foreach(layer base deck exec matter mesh solvers physics)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_executable(test_${layer})
  if(layer MATCHES "deck|solvers")  # these launch no kernel themselves
    target_sources(test_${layer} PRIVATE ${sources})
  else()
    tumult_kernels(test_${layer} ${sources})
  endif()
  target_link_libraries(test_${layer} PRIVATE tumult test_main)
  add_test(NAME ${layer} COMMAND test_${layer})
endforeach()

if(TUMULT_MPI)
  # Shared memory and loopback only; more ranks than cores; and as root, which containers are.
  set(open_mpi OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo
      OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_rmaps_base_oversubscribe=1
      PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
      OMPI_MCA_hwloc_base_binding_policy=none OMPI_ALLOW_RUN_AS_ROOT=1
      OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1)
  function(test_on_ranks layer ranks)
    add_test(NAME ${layer}_on_${ranks}_ranks
             COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:test_${layer}>)
    set_tests_properties(${layer}_on_${ranks}_ranks PROPERTIES
                         ENVIRONMENT "${open_mpi};OMP_NUM_THREADS=1" TIMEOUT 900)
  endfunction()
  test_on_ranks(mesh 2)
  test_on_ranks(mesh 3)
  test_on_ranks(mesh 7)
  test_on_ranks(solvers 3)
endif()
