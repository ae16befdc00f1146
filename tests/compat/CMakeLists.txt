add_executable(compat_tests c_interface_test.cpp)
target_link_libraries(compat_tests PRIVATE wingbeat::wingbeat GTest::gtest_main)
add_test(NAME compat COMMAND compat_tests)
