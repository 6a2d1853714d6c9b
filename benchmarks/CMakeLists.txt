add_executable(remesh_scaling remesh_scaling.cpp)
target_link_libraries(remesh_scaling PRIVATE tumult)

add_executable(closure_rate)
tumult_kernels(closure_rate closure_rate.cpp)
target_link_libraries(closure_rate PRIVATE tumult)
