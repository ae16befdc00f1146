# The Python that runs the tests which are written in it.

find_package(Python3 QUIET COMPONENTS Interpreter)
set(wingbeat_pytest_command ${Python3_EXECUTABLE} -B -m pytest -q -rs -p no:cacheprovider)

# Sets `result` to whether it can import all the remaining arguments.
function(wingbeat_python_has result)
  set(${result} OFF PARENT_SCOPE)
  if(Python3_FOUND AND NOT CMAKE_CROSSCOMPILING)
    list(JOIN ARGN "," modules)
    execute_process(COMMAND ${Python3_EXECUTABLE} -c "import ${modules}"
      RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      set(${result} ON PARENT_SCOPE)
    endif()
  endif()
endfunction()

# What its environment needs to load a module of this build. The interpreter has no sanitizer, so
# the runtime must come first, and with it the C++ library whose exceptions it intercepts. Python
# does not free all that it holds at exit.
set(wingbeat_module_environment "")
if(WINGBEAT_SANITIZE MATCHES address)
  set(preload "")
  foreach(library asan stdc++)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${library}.so
      OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    string(APPEND preload ${path}:)
  endforeach()
  set(wingbeat_module_environment
    LD_PRELOAD=${preload} ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1)
endif()
