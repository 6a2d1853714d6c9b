# Adds sources that launch kernels. Only they go through the device compiler.
function(tumult_kernels target)
  target_sources(${target} PRIVATE ${ARGN})
  if(TUMULT_NVCC)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  endif()
endfunction()
