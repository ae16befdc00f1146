if(NOT TARGET wingbeat-bench)
  return()
endif()

find_package(Python3 QUIET COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  wingbeat_left_out("the benchmark's tests" "Python was not found")
  return()
endif()

add_executable(bench_faulty_client faulty_client.cpp)
target_link_libraries(bench_faulty_client PRIVATE wingbeat_bench_worker)

add_test(NAME bench
  COMMAND Python3::Interpreter -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(bench PROPERTIES ENVIRONMENT
  "WINGBEAT_BENCH=$<TARGET_FILE:wingbeat-bench>;FAULTY_CLIENT=$<TARGET_FILE:bench_faulty_client>")
