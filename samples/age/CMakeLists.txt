# tumult-solve with one more package. Configure it with -DCMAKE_PREFIX_PATH=<Tumult's prefix>.
cmake_minimum_required(VERSION 3.25)
project(Age CXX)
find_package(Tumult REQUIRED)

add_executable(age)
tumult_kernels(age age.cpp)
target_link_libraries(age PRIVATE Tumult::tumult Tumult::command)
