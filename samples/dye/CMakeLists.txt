# tumult-solve with one more package. Configure it with -DCMAKE_PREFIX_PATH=<Tumult's prefix>.
cmake_minimum_required(VERSION 3.25)
project(Dye CXX)
find_package(Tumult REQUIRED)

add_executable(dye)
tumult_kernels(dye dye.cpp)
target_link_libraries(dye PRIVATE Tumult::tumult Tumult::command)
