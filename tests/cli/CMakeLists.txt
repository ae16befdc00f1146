# The program as its users meet it, checked against NumPy and SciPy.
if(NOT TARGET wingbeat_cli OR CMAKE_CROSSCOMPILING)
  return()
endif()
find_package(Python3 QUIET COMPONENTS Interpreter)
if(Python3_FOUND)
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import h5py, numpy, PIL, pytest, scipy"
    RESULT_VARIABLE lacks_packages OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT Python3_FOUND OR lacks_packages)
  wingbeat_left_out("the tests of the command" "no Python has tools/requirements-test.txt")
  return()
endif()

foreach(part transforms giant estimates signal readers tables outputs interface real_data)
  add_test(NAME cli.${part}
    COMMAND ${Python3_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider
            ${CMAKE_CURRENT_SOURCE_DIR}/test_${part}.py)
  set_tests_properties(cli.${part} PROPERTIES
    ENVIRONMENT "WINGBEAT=$<TARGET_FILE:wingbeat_cli>;WINGBEAT_SANITIZE=${WINGBEAT_SANITIZE}")
endforeach()
