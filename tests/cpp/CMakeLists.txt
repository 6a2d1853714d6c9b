find_package(GTest REQUIRED)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC tumult_options GTest::gtest)

# One program for each folder.
foreach(layer base deck exec mesh physics)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*.cpp)
  add_executable(test_${layer})
  tumult_kernels(test_${layer} ${sources})
  target_link_libraries(test_${layer} PRIVATE tumult test_main)
  add_test(NAME ${layer} COMMAND test_${layer})
endforeach()
