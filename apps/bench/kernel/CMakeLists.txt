# wingbeat-kernel-bench takes nvcc a minute or two, so it is built only when asked for by name.

set(WINGBEAT_MATHDX "" CACHE PATH "The folder nvidia/mathdx of the package nvidia-mathdx")
set(WINGBEAT_KERNEL_BENCH_SM 90 CACHE STRING "The architecture of wingbeat-kernel-bench")

find_package(CUDAToolkit QUIET)
if(NOT (CUDAToolkit_NVCC_EXECUTABLE AND TARGET CUDA::cudart_static AND TARGET CUDA::cufft))
  wingbeat_left_out("wingbeat-kernel-bench" "it needs nvcc and cuFFT")
  return()
endif()

set(parts main cufft wingbeat)
if(WINGBEAT_MATHDX)
  list(APPEND parts cufftdx)
  set(flags_of_cufftdx -isystem=${WINGBEAT_MATHDX}/include
    -isystem=${WINGBEAT_MATHDX}/external/cutlass/include -DBENCH_SM=${WINGBEAT_KERNEL_BENCH_SM})
endif()
foreach(part IN LISTS parts)
  add_custom_command(OUTPUT ${part}.o
    COMMAND ${CUDAToolkit_NVCC_EXECUTABLE} -std=c++20 -O1 -arch=sm_${WINGBEAT_KERNEL_BENCH_SM}
      -I${PROJECT_SOURCE_DIR}/include ${flags_of_${part}} -MD -MF ${part}.d
      -c ${CMAKE_CURRENT_SOURCE_DIR}/${part}.cu -o ${part}.o
    DEPENDS ${part}.cu
    DEPFILE ${part}.d
    VERBATIM)
endforeach()
list(TRANSFORM parts APPEND .o)

add_executable(wingbeat-kernel-bench EXCLUDE_FROM_ALL ${parts})
set_target_properties(wingbeat-kernel-bench PROPERTIES LINKER_LANGUAGE CXX)
target_link_libraries(wingbeat-kernel-bench PRIVATE wingbeat::wingbeat CUDA::cufft CUDA::cudart_static)
