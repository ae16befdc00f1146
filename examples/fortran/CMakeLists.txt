# A project of its own, for use against an installed Wingbeat.
cmake_minimum_required(VERSION 3.22)
project(wingbeat_fortran_examples LANGUAGES Fortran)

find_package(wingbeat 0.1 REQUIRED OPTIONAL_COMPONENTS mpi)

add_executable(example_derivative derivative.f90)
target_link_libraries(example_derivative PRIVATE wingbeat::fortran)

find_package(MPI QUIET COMPONENTS Fortran)
if(TARGET wingbeat::fortran_mpi AND MPI_Fortran_HAVE_F08_MODULE)
  add_executable(example_plane_wave plane_wave.f90)
  target_link_libraries(example_plane_wave PRIVATE wingbeat::fortran_mpi MPI::MPI_Fortran)
endif()
