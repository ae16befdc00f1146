wingbeat_layer(wingbeat_compat
  c_interface.cpp
)
