# SciPy is the reference. Estimates and convolutions are tested through the Python package, and are
# listed in tests/python. What only C++ offers is reached through a bridge, loaded with ctypes.
find_package(Python3 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import numpy, pytest, scipy"
    RESULT_VARIABLE lacks_packages OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT Python3_FOUND OR lacks_packages OR CMAKE_CROSSCOMPILING OR WINGBEAT_SANITIZE)
  wingbeat_left_out("the comparisons of problems and operators with SciPy"
    "they need tools/requirements-test.txt, and a native build without sanitizers")
  return()
endif()
add_library(wingbeat_signal_bridge MODULE bridge.cpp ../cuda/compile_only.cpp)
target_link_libraries(wingbeat_signal_bridge PRIVATE wingbeat_emulator)
add_test(NAME signal.scipy WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider
    test_defaults.py test_nvrtc.py test_operators.py test_r2r.py)
set_tests_properties(signal.scipy PROPERTIES
  ENVIRONMENT "WINGBEAT_BRIDGE=$<TARGET_FILE:wingbeat_signal_bridge>;WINGBEAT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
