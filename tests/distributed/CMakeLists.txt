if(NOT TARGET wingbeat_distributed)
  return()
endif()

add_executable(wingbeat_geometry_tests geometry_test.cpp)
target_link_libraries(wingbeat_geometry_tests
  PRIVATE wingbeat_distributed wingbeat_test_support wingbeat_internal GTest::gtest_main)
add_test(NAME mpi.geometry COMMAND wingbeat_geometry_tests)

add_executable(wingbeat_mpi_tests
  failures_test.cpp giant_test.cpp gpu_test.cpp main.cpp ranks_test.cpp two_level_test.cpp)
target_link_libraries(wingbeat_mpi_tests
  PRIVATE wingbeat_distributed wingbeat_test_support wingbeat_emulator)
# The library looks up one of its functions in place of MPI's.
set_target_properties(wingbeat_mpi_tests PROPERTIES ENABLE_EXPORTS ON)
target_compile_options(wingbeat_geometry_tests PRIVATE -O0)
target_compile_options(wingbeat_mpi_tests PRIVATE -O0)
find_library(FFTW_DOUBLE_LIBRARY fftw3)
find_library(FFTW_FLOAT_LIBRARY fftw3f)
if(FFTW_DOUBLE_LIBRARY AND FFTW_FLOAT_LIBRARY)
  target_compile_definitions(wingbeat_mpi_tests PRIVATE WINGBEAT_TEST_FFTW)
  target_include_directories(wingbeat_mpi_tests SYSTEM PRIVATE ${FFTW_INCLUDE_DIR})
  target_link_libraries(wingbeat_mpi_tests PRIVATE ${FFTW_DOUBLE_LIBRARY} ${FFTW_FLOAT_LIBRARY})
endif()

# For mpich.sh.
add_library(wingbeat_yielding MODULE EXCLUDE_FROM_ALL yielding.cpp)
target_link_libraries(wingbeat_yielding PRIVATE ${CMAKE_DL_LIBS})

# wingbeat_add_mpi_test(name ranks command...)
function(wingbeat_add_mpi_test name ranks)
  add_test(NAME mpi.${name} COMMAND ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/launch.sh -n ${ranks} ${ARGN})
  # Ranks that wait for one another make no headway beside a busy process.
  set_tests_properties(mpi.${name} PROPERTIES RUN_SERIAL ON TIMEOUT 600 ENVIRONMENT
    "MPIEXEC=${MPIEXEC_EXECUTABLE};${kernel_cache};${pocl}")
endfunction()

set(suite $<TARGET_FILE:wingbeat_mpi_tests>)
wingbeat_add_mpi_test(ranks 12 ${suite} --gtest_filter=-Failures.*:Giant.*:Gpu.*:Hosts.*:Network.*)
wingbeat_add_mpi_test(failures 2 ${suite} --gtest_filter=Failures.*)
wingbeat_add_mpi_test(giant 3 ${suite} --gtest_filter=Giant.*)
wingbeat_add_mpi_test(emulated 2 ${suite} --gtest_filter=Gpu.*)
wingbeat_add_mpi_test(tcp 3 ${suite} --gtest_filter=Network.*)
set_property(TEST mpi.tcp APPEND PROPERTY ENVIRONMENT OMPI_MCA_btl=self,tcp)

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/mpi examples)
foreach(example helmholtz impulse particle_mesh poisson)
  wingbeat_add_mpi_test(example.${example} 4 $<TARGET_FILE:example_${example}>)
endforeach()
add_test(NAME docs.distributed COMMAND ${CMAKE_COMMAND}
  -DPAGE=${PROJECT_SOURCE_DIR}/docs/distributed.md -DEXAMPLES=${PROJECT_SOURCE_DIR}/examples/mpi
  -P ${PROJECT_SOURCE_DIR}/tests/package/snippets.cmake)

function(wingbeat_add_script_test name)
  add_test(NAME mpi.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh ${ARGN})
  set_tests_properties(mpi.${name} PROPERTIES RUN_SERIAL ON TIMEOUT 600
    ENVIRONMENT MPIEXEC=${MPIEXEC_EXECUTABLE})
endfunction()

wingbeat_add_script_test(hosts 2 2 ${suite} --gtest_filter=Hosts.*)
set_tests_properties(mpi.hosts PROPERTIES SKIP_RETURN_CODE 77)
if(TARGET wingbeat-speed3d)
  wingbeat_add_script_test(speed3d $<TARGET_FILE:wingbeat-speed3d>)
endif()
if(WINGBEAT_INSTALL AND NOT WINGBEAT_SANITIZE)
  wingbeat_add_script_test(installed ${PROJECT_BINARY_DIR})
endif()
