# The headers that kernels are compiled against are embedded as one generated file.
file(GLOB_RECURSE embedded_headers CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/include/wingbeat/kernel.hpp
  ${PROJECT_SOURCE_DIR}/include/wingbeat/kernel/*.hpp
  ${CMAKE_CURRENT_SOURCE_DIR}/kernels/*.hpp)
add_custom_command(
  OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DHEADERS=${embedded_headers}"
          -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/runtime/embed_headers.cmake
  DEPENDS runtime/embed_headers.cmake ${embedded_headers}
  COMMENT "Embedding the kernel headers"
  VERBATIM)

wingbeat_layer(wingbeat_gpu_planner
  planner/chooser.cpp
  planner/configure/bank_layout.cpp
  planner/configure/config_search.cpp
  planner/configure/general_layout.cpp
  planner/configure/kernel_layout.cpp
  planner/configure/kernel_text.cpp
  planner/configure/radices.cpp
  planner/configure/tables.cpp
  planner/cost/cost.cpp
  planner/cost/resource_use.cpp
  planner/decompose/decomposition.cpp
  planner/decompose/fusion.cpp
  planner/decompose/search.cpp
  planner/decompose/subproblems.cpp
  planner/describe.cpp
  planner/operators/bands.cpp
  planner/operators/operator_text.cpp
  planner/operators/r2r.cpp
  planner/operators/r2r_pass.cpp
  planner/operators/user_operators.cpp
  planner/recipe.cpp
  planner/trip_problem.cpp
)
wingbeat_layer(wingbeat_gpu_runtime
  runtime/background.cpp
  runtime/context.cpp
  runtime/device.cpp
  runtime/disk_cache.cpp
  runtime/engine.cpp
  runtime/handover.cpp
  runtime/kernel_cache.cpp
  runtime/library.cpp
  runtime/loaded_trip.cpp
  runtime/planning.cpp
  runtime/pool.cpp
  runtime/program.cpp
  runtime/registry.cpp
  runtime/staging.cpp
  cuda/backend.cpp
  cuda/nvrtc.cpp
)
wingbeat_layer(wingbeat_gpu_hip hip/backend.cpp hip/rocm.cpp)
include(cuda/built_in.cmake)
add_subdirectory(opencl)
wingbeat_layer(wingbeat_gpu_headers ${CMAKE_CURRENT_BINARY_DIR}/embedded_headers.cpp ${built_in_source})
set_target_properties(wingbeat_gpu_headers PROPERTIES UNITY_BUILD OFF)
target_compile_options(wingbeat_gpu_planner PRIVATE $<$<CONFIG:Release>:-O2>)
target_compile_options(wingbeat_gpu_hip PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_options(wingbeat_gpu_runtime PRIVATE $<$<CONFIG:Release>:-O1>)
