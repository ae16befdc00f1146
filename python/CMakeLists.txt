# The Python package. The build assembles it in build/python/wingbeat, from links to the sources;
# the component `python` is what a wheel holds beside them.

# One interpreter serves the package and the project's other Python tests.
if(Python3_EXECUTABLE AND NOT SKBUILD)
  set(Python_EXECUTABLE ${Python3_EXECUTABLE})
endif()
if(NOT CMAKE_CROSSCOMPILING OR SKBUILD)
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
endif()
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET HINTS ${nanobind_hint})
endif()
if(NOT nanobind_FOUND)
  if(SKBUILD)
    message(FATAL_ERROR "The package needs Python's headers (python3-dev on Debian) and nanobind")
  endif()
  wingbeat_left_out("the Python package" "it needs a native build, Python's headers and nanobind")
  return()
endif()

# Makes `folder`/wingbeat an importable package, with `target` as its _core.
function(wingbeat_assemble_python target folder)
  set(sources ${PROJECT_SOURCE_DIR}/python/wingbeat)
  file(GLOB_RECURSE stale ${folder}/wingbeat/*.py ${folder}/wingbeat/*.pyi)
  file(GLOB_RECURSE names RELATIVE ${sources} CONFIGURE_DEPENDS
    ${sources}/*.py ${sources}/*.pyi ${sources}/py.typed)
  if(stale)
    file(REMOVE ${stale})
  endif()
  foreach(name ${names})
    cmake_path(GET name PARENT_PATH parent)
    file(MAKE_DIRECTORY ${folder}/wingbeat/${parent})
    file(CREATE_LINK ${sources}/${name} ${folder}/wingbeat/${name} SYMBOLIC COPY_ON_ERROR)
  endforeach()
  set_target_properties(${target} PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${folder}/wingbeat)
endfunction()

# All that a wheel needs built.
add_custom_target(wingbeat_wheel)

# An extension module of the package, `wingbeat.name`, built from the remaining arguments.
function(wingbeat_python_module target name)
  nanobind_add_module(${target} STABLE_ABI NB_SUPPRESS_WARNINGS NB_DOMAIN wingbeat ${ARGN})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} INSTALL_RPATH $ORIGIN/lib
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/python/wingbeat)
  # The second also brings the private headers that the library lends to the package.
  target_link_libraries(${target} PRIVATE wingbeat wingbeat_system)
  add_dependencies(wingbeat_wheel ${target})
  install(TARGETS ${target} LIBRARY DESTINATION wingbeat COMPONENT python EXCLUDE_FROM_ALL)
endfunction()

# A wheel holds no links, so it carries a library under the name that the loader asks for.
function(wingbeat_python_carries library)
  install(PROGRAMS $<TARGET_FILE:${library}> RENAME $<TARGET_SONAME_FILE_NAME:${library}>
    DESTINATION wingbeat/lib COMPONENT python EXCLUDE_FROM_ALL)
  add_dependencies(wingbeat_wheel ${library})
endfunction()

wingbeat_python_module(wingbeat_python _core
  src/array.cpp
  src/errors.cpp
  src/giant.cpp
  src/interrupt.cpp
  src/library.cpp
  src/mirror.cpp
  src/module.cpp
  src/options.cpp
  src/plan.cpp
  src/signal.cpp
  src/transform.cpp
  src/xla.cpp
)
wingbeat_assemble_python(wingbeat_python ${PROJECT_BINARY_DIR}/python)
wingbeat_python_carries(wingbeat)
wingbeat_python_carries(wingbeat_fftw3)
wingbeat_python_carries(wingbeat_cufft)

if(SKBUILD)
  add_dependencies(wingbeat_wheel wingbeat_cufft_as_11 wingbeat_cufft_as_12)
  install(TARGETS wingbeat_cufft_as_11 wingbeat_cufft_as_12
    DESTINATION wingbeat/lib/wingbeat COMPONENT python)
  install(FILES wingbeat_command.py DESTINATION . COMPONENT python)
  if(TARGET wingbeat_cli)
    add_dependencies(wingbeat_wheel wingbeat_cli)
    set_target_properties(wingbeat_cli PROPERTIES INSTALL_RPATH $ORIGIN/../lib)
    install(TARGETS wingbeat_cli COMPONENT python)
  endif()
endif()

# An extension of its own, so that the rest of the package loads where MPI does not.
if(TARGET wingbeat_mpi)
  wingbeat_python_module(wingbeat_python_mpi _mpi src/array.cpp src/mpi.cpp src/options.cpp)
  target_link_libraries(wingbeat_python_mpi PRIVATE wingbeat_mpi)
  wingbeat_python_carries(wingbeat_mpi)
  wingbeat_python_carries(wingbeat_fftw3_mpi)
else()
  wingbeat_left_out("wingbeat.distributed, in the Python package" "it needs libwingbeat_mpi")
endif()

# nanobind's own sources are not held to the project's warnings.
foreach(library nanobind-static nanobind-static-abi3)
  if(TARGET ${library})
    target_compile_options(${library} PRIVATE -w)
    set_target_properties(${library} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endforeach()
