# A project of its own, for use against an installed Wingbeat. The tests build it in the tree too.
cmake_minimum_required(VERSION 3.22)
project(wingbeat_mpi_examples LANGUAGES C CXX)

if(NOT TARGET wingbeat::mpi)
  find_package(wingbeat 0.1 REQUIRED COMPONENTS mpi)
endif()

foreach(example helmholtz particle_mesh poisson)
  add_executable(example_${example} ${example}.cpp)
  target_link_libraries(example_${example} PRIVATE wingbeat::mpi)
endforeach()

add_executable(example_impulse impulse.c)
target_link_libraries(example_impulse PRIVATE wingbeat::mpi m)
