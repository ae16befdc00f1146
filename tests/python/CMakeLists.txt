wingbeat_python_has(has_packages hypothesis numpy pytest scipy)
if(NOT TARGET wingbeat_python OR NOT has_packages OR WINGBEAT_SANITIZE MATCHES thread)
  wingbeat_left_out("the Python package's tests"
    "they need the package, tools/requirements-test.txt, and a build without ThreadSanitizer")
  return()
endif()

# The same objects once more, linked with the CUDA emulator, as a second copy of the package.
add_library(wingbeat_python_emulated MODULE $<TARGET_OBJECTS:wingbeat_python> emulated_gpu.cpp)
target_link_libraries(wingbeat_python_emulated PRIVATE wingbeat_emulator nanobind-static)
set_target_properties(wingbeat_python_emulated PROPERTIES PREFIX "")
wingbeat_assemble_python(wingbeat_python_emulated ${PROJECT_BINARY_DIR}/python-emulated)

set(environment ${kernel_cache} ${wingbeat_module_environment})

# Runs pytest on the remaining arguments, with the package that is in build/`folder`.
function(wingbeat_pytest name folder)
  add_test(NAME python.${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${wingbeat_pytest_command} ${ARGN})
  set_tests_properties(python.${name} PROPERTIES
    ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/${folder};${environment}")
endfunction()

wingbeat_pytest(core python test_arguments.py test_bands.py test_copies.py test_fft.py
  test_interrupts.py test_library.py test_numba.py test_numpy_fft.py test_plan.py test_threads.py)
wingbeat_pytest(properties python test_properties.py)
wingbeat_pytest(scipy_suite python -p scipy_routing -W ignore --pyargs scipy.fft)
wingbeat_pytest(emulated_gpu python-emulated test_emulated_gpu.py)
wingbeat_pytest(emulated_rocm python-emulated test_emulated_gpu.py -k "plan or callers_stream")
set_property(TEST python.emulated_rocm APPEND PROPERTY ENVIRONMENT WINGBEAT_TEST_DEVICE=hip:0)

set(signal ${PROJECT_SOURCE_DIR}/tests/signal)
wingbeat_pytest(signal python-emulated ${signal}/test_causal.py ${signal}/test_convolution.py
  ${signal}/test_interface.py ${signal}/test_range.py ${signal}/test_spectral.py
  ${signal}/test_short_time_fft.py ${signal}/test_stft.py ${signal}/test_streams.py
  ${signal}/test_whole_spectra.py ${signal}/test_windows.py)
set(theirs scipy.signal.tests)
wingbeat_pytest(scipy_signal_suite python -o pythonpath=${signal} -p as_scipy -W ignore
  -k "not (poly or padtype or czt_vs_fft or energy_conservation)"
  --pyargs ${theirs}.test_short_time_fft ${theirs}.test_czt ${theirs}.test_windows::TestGetWindow
  ${theirs}.test_signaltools::TestHilbert ${theirs}.test_signaltools::TestResample)
wingbeat_pytest(giant python test_giant.py test_pages.py test_without_mpi.py)

# The rest run in the environment that tools/install-frameworks makes, where there is one.
cmake_path(GET Python3_EXECUTABLE PARENT_PATH programs)
if(EXISTS ${programs}/../frameworks/bin/python)
  list(POP_FRONT wingbeat_pytest_command)
  list(PREPEND wingbeat_pytest_command ${programs}/../frameworks/bin/python)
endif()
wingbeat_pytest(examples python test_examples.py)
wingbeat_pytest(signal_frameworks python-emulated ${signal}/test_frameworks.py
  ${signal}/test_gradients.py)
wingbeat_pytest(torch python test_torch.py test_torch_fft.py test_torch_operators.py
  test_torch_tracers.py test_torch_audio.py)
wingbeat_pytest(jax python test_jax.py test_jax_audio.py)
wingbeat_pytest(cupy python test_cupy.py)
# pytest's status for "all skipped" is 5.
set_tests_properties(python.torch python.jax python.cupy PROPERTIES SKIP_RETURN_CODE 5)

wingbeat_python_has(has_packages mpi4py)
if(NOT TARGET wingbeat_python_mpi OR NOT has_packages)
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
