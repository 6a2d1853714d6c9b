# Tumult's materials, without a mesh. Configure it with -DCMAKE_PREFIX_PATH=<Tumult's prefix>.
cmake_minimum_required(VERSION 3.25)
project(Matter CXX)
find_package(Tumult REQUIRED)

add_executable(mix mix.cpp)
target_link_libraries(mix PRIVATE Tumult::matter)
