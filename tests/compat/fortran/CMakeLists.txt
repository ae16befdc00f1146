# A project of its own, with no language but Fortran, which installed.sh builds.
cmake_minimum_required(VERSION 3.22)
project(wingbeat_fortran_tests LANGUAGES Fortran)

find_package(wingbeat REQUIRED OPTIONAL_COMPONENTS mpi)
add_subdirectory(../../../examples/fortran examples)

add_executable(plan_test plan_test.f90)
target_link_libraries(plan_test PRIVATE wingbeat::fortran)
if(TARGET wingbeat::fortran_mpi)
  add_executable(distributed_test distributed_test.f90)
  target_link_libraries(distributed_test PRIVATE wingbeat::fortran_mpi)
endif()
