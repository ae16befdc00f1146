# Any bytes, given to the parsers that are our own. The right values are checked in tests/cli.
if(NOT TARGET wingbeat_formats)
  return()
endif()

set(parsers edf journal mrc npy spelling table wav wisdom)
if(TARGET wingbeat_libarchive_module)
  list(APPEND parsers npz sigmf)
endif()

# The engines stay out, so that a build for fuzzing is short.
add_library(wingbeat_parser_properties STATIC
  properties.cpp ${PROJECT_SOURCE_DIR}/src/giant/files/journal.cpp
  ${PROJECT_SOURCE_DIR}/src/plan/wisdom_format.cpp $<TARGET_OBJECTS:wingbeat_core>)
target_include_directories(wingbeat_parser_properties PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(wingbeat_parser_properties PUBLIC wingbeat_formats)
if(TARGET wingbeat_libarchive_module)
  add_dependencies(wingbeat_parser_properties wingbeat_libarchive_module)
endif()

add_executable(formats_tests property_test.cpp)
list(JOIN parsers " " parser_names)
target_compile_definitions(formats_tests PRIVATE
  WINGBEAT_PARSERS="${parser_names}" WINGBEAT_SEEDS="${CMAKE_CURRENT_SOURCE_DIR}/seeds")
target_link_libraries(formats_tests PRIVATE wingbeat_parser_properties GTest::gtest_main)
# The modules must throw the program's own types of error.
set_target_properties(formats_tests PROPERTIES ENABLE_EXPORTS ON)
add_test(NAME formats COMMAND formats_tests)

# See "Fuzzing" in docs/cli.md.
if(WINGBEAT_SANITIZE MATCHES "fuzzer-no-link")
  add_custom_target(fuzzers)
  foreach(parser IN LISTS parsers)
    add_executable(fuzz_${parser} fuzz.cpp)
    target_compile_definitions(fuzz_${parser} PRIVATE WINGBEAT_PARSER="${parser}")
    target_link_libraries(fuzz_${parser} PRIVATE wingbeat_parser_properties)
    target_link_options(fuzz_${parser} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${parser})
  endforeach()
endif()
