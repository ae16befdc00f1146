include(${PROJECT_SOURCE_DIR}/cmake/drop_in.cmake)

wingbeat_layer(wingbeat_compat
  c_interface.cpp
)
