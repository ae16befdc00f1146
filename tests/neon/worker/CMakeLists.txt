# It takes Wingbeat by add_subdirectory, and so tests that too.
cmake_minimum_required(VERSION 3.22)
project(wingbeat_neon_worker LANGUAGES CXX)

add_subdirectory(../../.. wingbeat)
add_executable(worker worker.cpp)
target_link_libraries(worker PRIVATE wingbeat::wingbeat)
