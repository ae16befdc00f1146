add_library(wingbeat_gpu_support STATIC compile_only.cpp)
target_link_libraries(wingbeat_gpu_support PUBLIC wingbeat_test_support wingbeat_emulator)

find_package(CLI11 QUIET)
if(CLI11_FOUND)
  add_executable(wingbeat-check check/main.cpp check/options.cpp)
  target_link_libraries(wingbeat-check PRIVATE wingbeat_gpu_support CLI11::CLI11)
  set_source_files_properties(check/options.cpp PROPERTIES COMPILE_OPTIONS -O0)

  function(wingbeat_add_check name)
    add_test(NAME gpu.${name} COMMAND wingbeat-check --jobs 1 ${ARGN})
    set_tests_properties(gpu.${name} PROPERTIES ENVIRONMENT ${kernel_cache} SKIP_RETURN_CODE 77)
  endfunction()
  # One multiprocessor is filled by a small batch, and so gets the kernels of a large one.
  set(kinds --file ${CMAKE_CURRENT_SOURCE_DIR}/kinds.txt --no-guards)
  wingbeat_add_check(kinds.sm_90 --emulator 90 ${kinds})
  wingbeat_add_check(kinds.sm_90.full --emulator 90 --multiprocessors 1 --fill 50000 ${kinds})
  wingbeat_add_check(kinds.sm_75.full --emulator 75 --multiprocessors 1 --fill 20000 ${kinds})
  wingbeat_add_check(fused_trips.sm_75 --emulator 75 --multiprocessors 10 --no-guards --explain
                     c2c:f32:16384:b17 r2c:f32:130x250:b19 c2r:f32:100x250:b27 r2c:f32:24576:b28
                     c2c:f64:100x100:b15:inplace c2c:f32:12000:b25:inplace)
  string(REPEAT "reads from L2.*" 6 each_is_fused)
  set_tests_properties(gpu.fused_trips.sm_75 PROPERTIES
                       PASS_REGULAR_EXPRESSION "${each_is_fused}6 passed, 0 failed")
  foreach(architecture 86 120)
    wingbeat_add_check(random.sm_${architecture} --emulator ${architecture} --multiprocessors 1
                       --random 12 --seed ${architecture}000 --elements 50000)
  endforeach()
  wingbeat_add_check(instant --emulator 90 --multiprocessors 2 --effort instant ${kinds}
                     --random 200 --seed 1 --elements 30000)
  wingbeat_add_check(banded --emulator 90 --multiprocessors 2 --effort instant --random 100 --banded
                     --elements 30000)
  foreach(architecture 75 86 90 120)
    wingbeat_add_check(compile.sm_${architecture} --compile ${architecture} --fill 50000000
                       c2c:f32:8 r2c:f64:1000 c2r:f32:257 c2c:f32:167 c2c:f32:128x256)
  endforeach()

  # `make check-hip` has many more.
  set(amd_targets gfx90a gfx942 gfx1100 gfx1201)
  set(amd_problems c2c:f32:167 r2c:f64:1000 c2r:f32:257 c2c:f32:32x48)
  foreach(target problem IN ZIP_LISTS amd_targets amd_problems)
    wingbeat_add_check(compile.${target} --compile ${target} --fill 50000000 ${problem})
    set_property(TEST gpu.compile.${target} APPEND PROPERTY ENVIRONMENT ${rocm})
  endforeach()

  # The oldest NVRTC that the manual promises, on a cluster, a convolution and fused trips.
  execute_process(COMMAND ${Python3_EXECUTABLE} -c "import nvidia.cuda_nvrtc as m; print(*m.__path__)"
    OUTPUT_VARIABLE oldest OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(EXISTS ${oldest}/lib/libnvrtc-builtins.so.12.0)
    wingbeat_add_check(compile.nvrtc_12.0 --compile 90 --fill 50000000
                       c2r:f32:94 r2c:f64:37 c2c:f32:65536 c2c:f32:512x512)
    set_property(TEST gpu.compile.nvrtc_12.0 APPEND PROPERTY
                 ENVIRONMENT WINGBEAT_NVRTC=${oldest}/lib/libnvrtc.so.12)
  else()
    wingbeat_left_out("the test of the oldest NVRTC" "pip's nvidia-cuda-nvrtc-cu12 12.0 was not found")
  endif()
else()
  wingbeat_left_out("wingbeat-check" "CLI11 was not found")
endif()

add_executable(wingbeat_gpu_host_tests abi_test.cpp disk_cache_test.cpp nvrtc_test.cpp planner_test.cpp
               background_test.cpp hip_abi_test.cpp rocm_test.cpp)
# The two vendors' headers define some of the same names.
set_source_files_properties(hip_abi_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(wingbeat_gpu_host_tests PRIVATE wingbeat_gpu_support GTest::gtest_main)
find_path(WINGBEAT_CUDA_INCLUDE_DIR cudaTypedefs.h HINTS ENV CUDA_HOME /usr/local/cuda
          PATH_SUFFIXES include)
if(WINGBEAT_CUDA_INCLUDE_DIR)
  target_include_directories(wingbeat_gpu_host_tests SYSTEM PRIVATE ${WINGBEAT_CUDA_INCLUDE_DIR})
endif()
find_path(WINGBEAT_HIP_INCLUDE_DIR hip/hiprtc.h HINTS ENV ROCM_PATH /opt/rocm PATH_SUFFIXES include)
if(WINGBEAT_HIP_INCLUDE_DIR)
  target_include_directories(wingbeat_gpu_host_tests SYSTEM PRIVATE ${WINGBEAT_HIP_INCLUDE_DIR})
endif()
add_test(NAME gpu.host COMMAND wingbeat_gpu_host_tests)
set_tests_properties(gpu.host PROPERTIES ENVIRONMENT "${rocm}")

# One set of tests, linked with the emulator and with the machine's driver.
add_library(wingbeat_gpu_suite OBJECT backend_test.cpp engine_test.cpp fused_work_test.cpp measure_test.cpp)
add_library(wingbeat_gpu_families OBJECT handover_test.cpp same_bits_test.cpp stft_test.cpp)
add_library(wingbeat_in_emulator OBJECT in_emulator.cpp)
add_library(wingbeat_on_cuda OBJECT on_cuda.cpp)
foreach(objects wingbeat_gpu_suite wingbeat_gpu_families wingbeat_in_emulator wingbeat_on_cuda)
  target_link_libraries(${objects} PUBLIC wingbeat_test_support wingbeat_internal GTest::gtest_main)
endforeach()

add_executable(wingbeat_gpu_emulated_tests ../emulator/fault_test.cpp)
target_link_libraries(wingbeat_gpu_emulated_tests
  PRIVATE wingbeat_gpu_suite wingbeat_conformance wingbeat_in_emulator wingbeat_emulator)
wingbeat_add_sharded_test(NAME gpu.emulated TARGET wingbeat_gpu_emulated_tests SHARDS 2
                          ENVIRONMENT ${kernel_cache} GTEST_FILTER=-FusedWork.*)
# The back end for HIP, over the emulator. `make check-hip` runs all the tests so.
add_test(NAME gpu.emulated.hip COMMAND wingbeat_gpu_emulated_tests --gtest_filter=Runtime.DescribesTheDevice:Runtime.AWavefront*:Engine.*Graph*:Engine.Each*:Engine.Refuses*:Engine.Threads*:FusedWork.MeanWelch)
set_tests_properties(gpu.emulated.hip PROPERTIES ENVIRONMENT "${kernel_cache};WINGBEAT_TEST_DEVICE=hip:0")

add_executable(wingbeat_gpu_emulated_families)
target_link_libraries(wingbeat_gpu_emulated_families
  PRIVATE wingbeat_gpu_families wingbeat_in_emulator wingbeat_emulator)
add_test(NAME gpu.families COMMAND wingbeat_gpu_emulated_families)
# The general kernels have a cache of their own, so that the other tests get tuned ones.
set_tests_properties(gpu.families PROPERTIES ENVIRONMENT ${kernel_cache}-general)
if(CLI11_FOUND)
  set_tests_properties(gpu.instant gpu.banded PROPERTIES ENVIRONMENT ${kernel_cache}-general DEPENDS gpu.families)
  # Side by side, both would compile the one general kernel that the other tests do not need.
  set_tests_properties(gpu.banded PROPERTIES DEPENDS gpu.instant)
endif()

add_executable(wingbeat_gpu_tests)
target_link_libraries(wingbeat_gpu_tests
  PRIVATE wingbeat_gpu_suite wingbeat_gpu_families wingbeat_conformance wingbeat_on_cuda)
add_test(NAME gpu.real COMMAND wingbeat_gpu_tests --gtest_filter=Runtime.*:Engine.*:Handover.*:SameBits.*:Stft.*:Measure.*)
set_tests_properties(gpu.real PROPERTIES ENVIRONMENT ${kernel_cache} RUN_SERIAL ON
                     SKIP_REGULAR_EXPRESSION "cuda:0 cannot be used")

# The problems over 4 GiB and the 200 plans, which run_on_gpu.sh runs on request.
add_executable(wingbeat_gpu_huge_tests many_plans_test.cpp)
target_link_libraries(wingbeat_gpu_huge_tests PRIVATE wingbeat_conformance_huge wingbeat_on_cuda)
add_subdirectory(tune)
