if(TARGET wingbeat_python)
  find_package(Python3 QUIET COMPONENTS Interpreter)
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import hypothesis, numpy, pytest, scipy"
    RESULT_VARIABLE lacks_packages OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT TARGET wingbeat_python OR lacks_packages OR WINGBEAT_SANITIZE MATCHES thread)
  wingbeat_left_out("the Python package's tests"
    "they need the package, tools/requirements-test.txt, and a build without ThreadSanitizer")
  return()
endif()

# The same objects once more, linked with the CUDA emulator, as a second copy of the package.
add_library(wingbeat_python_emulated MODULE $<TARGET_OBJECTS:wingbeat_python> emulated_gpu.cpp)
target_link_libraries(wingbeat_python_emulated PRIVATE wingbeat_emulator nanobind-static)
set_target_properties(wingbeat_python_emulated PROPERTIES PREFIX "")
wingbeat_assemble_python(wingbeat_python_emulated ${PROJECT_BINARY_DIR}/python-emulated)

set(environment WINGBEAT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache)
if(WINGBEAT_SANITIZE MATCHES address)
  # The interpreter has no sanitizer, so the runtime must be loaded first, and with it the C++
  # library whose exceptions it intercepts. Python does not free all that it holds at exit.
  foreach(library asan stdc++)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${library}.so
      OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    string(APPEND preload ${path}:)
  endforeach()
  list(APPEND environment LD_PRELOAD=${preload} ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1)
endif()

# Runs pytest on the remaining arguments, with the package that is in build/`folder`.
function(wingbeat_pytest name folder)
  add_test(NAME python.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider ${ARGN})
  set_tests_properties(python.${name} PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/${folder};${environment}")
endfunction()

wingbeat_pytest(core python test_examples.py test_fft.py test_library.py test_plan.py test_threads.py)
wingbeat_pytest(properties python test_properties.py)
wingbeat_pytest(scipy_suite python -p scipy_routing -W ignore --pyargs scipy.fft)
wingbeat_pytest(emulated_gpu python-emulated test_emulated_gpu.py)
# `make test` does not install the frameworks, and pytest's status for "all skipped" is 5.
wingbeat_pytest(frameworks python test_cupy.py test_jax.py test_torch.py)
set_tests_properties(python.frameworks PROPERTIES SKIP_RETURN_CODE 5)

set(signal ${PROJECT_SOURCE_DIR}/tests/signal)
wingbeat_pytest(signal python-emulated ${signal}/test_convolution.py ${signal}/test_frameworks.py
  ${signal}/test_interface.py ${signal}/test_spectral.py ${signal}/test_streams.py)
wingbeat_pytest(giant python test_giant.py test_pages.py test_without_mpi.py)

execute_process(COMMAND ${Python3_EXECUTABLE} -c "import mpi4py"
  RESULT_VARIABLE lacks_mpi4py OUTPUT_QUIET ERROR_QUIET)
if(NOT TARGET wingbeat_python_mpi OR lacks_mpi4py)
  wingbeat_left_out("the tests of wingbeat.distributed" "they need MPI and mpi4py")
  return()
endif()
foreach(ranks 1 3 4)
  add_test(NAME python.mpi.${ranks}
    COMMAND ${PROJECT_SOURCE_DIR}/tests/distributed/launch.sh -n ${ranks}
      ${Python3_EXECUTABLE} -B -m mpi4py ${CMAKE_CURRENT_SOURCE_DIR}/distributed_ranks.py)
  set_tests_properties(python.mpi.${ranks} PROPERTIES RUN_SERIAL ON TIMEOUT 600 ENVIRONMENT
    "MPIEXEC=${MPIEXEC_EXECUTABLE};OPENBLAS_NUM_THREADS=1;PYTHONPATH=${PROJECT_BINARY_DIR}/python;${environment}")
endforeach()
