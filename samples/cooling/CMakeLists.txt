# tumult-solve with one more package. Configure it with -DCMAKE_PREFIX_PATH=<Tumult's prefix>.
cmake_minimum_required(VERSION 3.25)
project(Cooling CXX)
find_package(Tumult REQUIRED)

add_executable(cooling)
tumult_kernels(cooling cooling.cpp)
target_link_libraries(cooling PRIVATE Tumult::tumult Tumult::command)
