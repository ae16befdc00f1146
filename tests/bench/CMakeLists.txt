if(NOT TARGET wingbeat-bench)
  return()
endif()

wingbeat_python_has(has_packages pytest)
if(NOT has_packages)
  wingbeat_left_out("the benchmark's tests" "no Python has tools/requirements-test.txt")
  return()
endif()

add_executable(bench_faulty_client faulty_client.cpp)
target_link_libraries(bench_faulty_client PRIVATE wingbeat_bench_worker)

add_test(NAME bench COMMAND ${wingbeat_pytest_command} ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(bench PROPERTIES ENVIRONMENT
  "WINGBEAT_BENCH=$<TARGET_FILE:wingbeat-bench>;FAULTY_CLIENT=$<TARGET_FILE:bench_faulty_client>")
