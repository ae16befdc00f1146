# A compiled Fortran module serves one compiler alone, so the modules come as source, and the project
# that uses them compiles them. This adds wingbeat::fortran and wingbeat::fortran_mpi from the files
# in `folder`, if that project has enabled Fortran.
function(wingbeat_add_fortran_modules folder)
  if(NOT CMAKE_Fortran_COMPILER_LOADED)
    return()
  endif()
  if(NOT TARGET wingbeat::fortran)
    wingbeat_add_fortran_module(fortran wingbeat::wingbeat
      ${folder}/wingbeat_base.f90 ${folder}/wingbeat.f90)
  endif()
  if(TARGET wingbeat::mpi AND NOT TARGET wingbeat::fortran_mpi)
    wingbeat_add_fortran_module(fortran_mpi "wingbeat::fortran;wingbeat::mpi"
      ${folder}/wingbeat_mpi.f90)
  endif()
endfunction()

function(wingbeat_add_fortran_module name libraries)
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/wingbeat_${name}_modules)
  file(MAKE_DIRECTORY ${modules})
  add_library(wingbeat_${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
  add_library(wingbeat::${name} ALIAS wingbeat_${name})
  target_link_libraries(wingbeat_${name} PUBLIC ${libraries})
  target_include_directories(wingbeat_${name} INTERFACE ${modules})
  set_target_properties(wingbeat_${name} PROPERTIES
    Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
endfunction()
