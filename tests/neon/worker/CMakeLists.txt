# It takes Wingbeat by add_subdirectory, and so tests that too, and that a parent's fast math does not
# reach the library.
cmake_minimum_required(VERSION 3.22)
project(wingbeat_neon_worker LANGUAGES CXX)

add_compile_options(-ffast-math)
option(WINGBEAT_GENERAL_KERNELS "" OFF)
add_subdirectory(../../.. wingbeat)

# The tests wait for this one, so it has only the layers of a WINGBEAT_CPU_ONLY build.
add_executable(worker worker.cpp ../../../src/gpu/absent.cpp)
target_include_directories(worker PRIVATE ../../../src)
target_link_libraries(worker PRIVATE
  wingbeat::kernel wingbeat_os wingbeat_core wingbeat_cpu wingbeat_cpu_neon wingbeat_plan)
target_link_options(worker PRIVATE -static)

# This one shows that the whole library builds for Arm. It never runs, so it is not optimised.
add_executable(whole_worker worker.cpp)
target_link_libraries(whole_worker PRIVATE wingbeat::wingbeat)
foreach(layer compat giant gpu_hip gpu_opencl gpu_planner gpu_runtime signal signal_loops)
  target_compile_options(wingbeat_${layer} PRIVATE -O0)
endforeach()
