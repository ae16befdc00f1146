# The headers that NVRTC compiles against are embedded as one generated file.
file(GLOB_RECURSE embedded_headers CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/include/wingbeat/kernel.hpp
  ${PROJECT_SOURCE_DIR}/include/wingbeat/kernel/*.hpp
  ${CMAKE_CURRENT_SOURCE_DIR}/kernels/*.hpp)
add_custom_command(
  OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DHEADERS=${embedded_headers}"
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_headers.cmake
  DEPENDS embed_headers.cmake ${embedded_headers}
  COMMENT "Embedding the kernel headers"
  VERBATIM)

wingbeat_layer(wingbeat_cuda
  ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cpp
  compiled_trip.cpp
  context.cpp
  disk_cache.cpp
  engine.cpp
  fused_program.cpp
  gpu.cpp
  gpu_engine.cpp
  measure.cpp
  ported.cpp
  program.cpp
  staging.cpp
  instant/cost.cpp
  instant/ports.cpp
  instant/program.cpp
  instant/sketcher.cpp
  instant/tile_map.cpp
  instant/trip.cpp
  instant/variant.cpp
  planner/blueprint.cpp
  planner/cost.cpp
  planner/demand.cpp
  planner/describe.cpp
  planner/designer.cpp
  planner/itinerary.cpp
  planner/job.cpp
  planner/kernel_text.cpp
  planner/legs.cpp
  planner/port_text.cpp
  planner/r2r.cpp
  planner/r2r_pass.cpp
  planner/radices.cpp
  planner/relay.cpp
  planner/route.cpp
  planner/search.cpp
  planner/tables.cpp
  system/find_nvrtc.cpp
  system/library.cpp
  system/nvrtc.cpp
  system/system_driver.cpp
  user_ports.cpp
)
