add_executable(compat_tests c_interface_test.cpp)
target_include_directories(compat_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(compat_tests PRIVATE wingbeat::wingbeat GTest::gtest_main)
add_test(NAME compat COMMAND compat_tests)

if(TARGET wingbeat_mpi)
  add_executable(compat_mpi_tests c_distributed_test.cpp)
  target_include_directories(compat_mpi_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(compat_mpi_tests PRIVATE wingbeat::mpi GTest::gtest)
  wingbeat_add_mpi_test(c 3 $<TARGET_FILE:compat_mpi_tests>)
endif()
set_source_files_properties(c_interface_test.cpp c_distributed_test.cpp
  PROPERTIES COMPILE_OPTIONS -O0)

find_program(WINGBEAT_GFORTRAN gfortran)
if(NOT WINGBEAT_GFORTRAN)
  wingbeat_left_out("the tests of the Fortran modules" "gfortran was not found")
elseif(WINGBEAT_INSTALL)
  add_test(NAME fortran COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/fortran/installed.sh
    ${PROJECT_BINARY_DIR} ${WINGBEAT_SANITIZE})
  set_tests_properties(fortran PROPERTIES
    ENVIRONMENT "FC=${WINGBEAT_GFORTRAN};MPIEXEC=${MPIEXEC_EXECUTABLE}")
endif()

add_subdirectory(cufft)
add_subdirectory(fftw)
