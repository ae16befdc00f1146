# A second CUDA driver, which compiles the engine's kernels for the host and runs them as fibers.
add_library(wingbeat_emulator STATIC
  architectures.cpp
  emulator.cpp
  emulator_streams.cpp
  fiber.cpp
  grid.cpp
  guarded_memory.cpp
  heap.cpp
  hip_runtime.cpp
  host_compiler.cpp
  queue.cpp
  trap.cpp
)
target_include_directories(wingbeat_emulator PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(wingbeat_emulator PUBLIC wingbeat_internal)
target_compile_definitions(wingbeat_emulator PRIVATE
  WINGBEAT_EMULATOR_COMPILER="${CMAKE_CXX_COMPILER}" WINGBEAT_EMULATOR_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
if(WINGBEAT_SANITIZE)
  # The sanitizers cannot follow a switch of stacks.
  set_source_files_properties(fiber.cpp grid.cpp trap.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
endif()
