if(NOT TARGET wingbeat_plot)
  return()
endif()

add_executable(plot_tests plot_test.cpp)
target_link_libraries(plot_tests PRIVATE wingbeat_plot PkgConfig::CAIRO GTest::gtest_main)
add_test(NAME plot COMMAND plot_tests)
