# It takes Wingbeat by add_subdirectory, and so tests that too.
cmake_minimum_required(VERSION 3.22)
project(wingbeat_neon_worker LANGUAGES CXX)

add_subdirectory(../../.. wingbeat)
add_executable(worker worker.cpp)
target_link_libraries(worker PRIVATE wingbeat::wingbeat)

# The worker never calls these layers, so they are compiled for a short build.
foreach(layer compat cuda giant signal)
  target_compile_options(wingbeat_${layer} PRIVATE -O0)
endforeach()
