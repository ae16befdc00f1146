wingbeat_layer(wingbeat_cpu
  engine.cpp
  instruction_set.cpp
  machine.cpp
  memory.cpp
  operators.cpp
  planner/choices.cpp
  planner/column_model.cpp
  planner/costs.cpp
  planner/line_planner.cpp
  planner/measure.cpp
  planner/model.cpp
  planner/pass_model.cpp
  planner/planner.cpp
  planner/r2r_planner.cpp
  reserve.cpp
  steps/columns.cpp
  steps/composites.cpp
  steps/folded_bluestein.cpp
  steps/four_step.cpp
  steps/line_passes.cpp
  steps/r2r.cpp
  steps/rader_bluestein.cpp
  steps/range_guard.cpp
  steps/real_four_step.cpp
  steps/real_lines.cpp
  steps/short_dct.cpp
  steps/short_lines.cpp
  steps/step.cpp
  steps/sweeps.cpp
  steps/transposed_four_step.cpp
  stored.cpp
  thread_pool.cpp
)
# The steps run for every transform, so their inlining is kept from depending on each other.
get_target_property(steps wingbeat_cpu SOURCES)
list(FILTER steps INCLUDE REGEX ^steps/)
set_source_files_properties(${steps} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Vectorised, a pair of addresses would be passed through the stack.
target_compile_options(wingbeat_cpu PRIVATE $<$<CONFIG:Release>:-O2> -fno-tree-slp-vectorize
  -fopenmp-simd)
# The conversions of halves are vectorised only if both arms of a branch may be computed.
set_source_files_properties(kernels/sixteen_bits.cpp
  PROPERTIES COMPILE_OPTIONS "-fno-trapping-math;-fopenmp-simd")
# clang warns that it leaves a strided search for extremes scalar.
set_source_files_properties(steps/range_guard.cpp PROPERTIES
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-pass-failed>)

# Compiles the kernels for one instruction set, with the remaining arguments as its flags. They are
# optimised in every kind of build: a helper that was not inlined would be shared between the sets.
function(wingbeat_cpu_kernels target)
  wingbeat_layer(wingbeat_cpu_${target}
    kernels/passes.cpp
    kernels/lane_passes.cpp
    kernels/split_passes.cpp
    kernels/shorts.cpp
    kernels/rows.cpp
    kernels/direct.cpp
    kernels/load_store.cpp
    kernels/products.cpp
    kernels/real_steps.cpp
    kernels/sixteen_bits.cpp
    kernels/table.cpp
  )
  # These files are long, and are better spread over the cores.
  set_target_properties(wingbeat_cpu_${target} PROPERTIES UNITY_BUILD OFF)
  target_compile_definitions(wingbeat_cpu_${target}
    PRIVATE WINGBEAT_TARGET=${target} WINGBEAT_TARGET_NAME="${target}")
  target_compile_options(wingbeat_cpu_${target} PRIVATE -O2 -ffp-contract=fast ${ARGN}
    $<$<CXX_COMPILER_ID:GNU>:-fno-var-tracking-assignments>)
  # A kernel is thousands of inlined scopes and accesses, and with every check takes minutes to
  # compile. The sets share their source, so the wider ones leave UBSan's checks of pointers to the
  # narrowest; all keep AddressSanitizer's of each access.
  if(WINGBEAT_SANITIZE)
    target_compile_options(wingbeat_cpu_${target} PRIVATE -g0 -fno-sanitize-address-use-after-scope)
    if(ARGN)
      target_compile_options(wingbeat_cpu_${target}
        PRIVATE -fno-sanitize=alignment,null,object-size,pointer-overflow,vptr)
    endif()
  endif()
endfunction()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set(known sse2 avx2 avx512)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64|ARM64)$")
  set(known neon)
else()
  message(FATAL_ERROR "Wingbeat has kernels for x86-64 and AArch64, not ${CMAKE_SYSTEM_PROCESSOR}")
endif()
# Every processor with AVX2 has F16C.
set(avx2_flags -mavx2 -mfma -mf16c)
set(avx512_flags -mavx512f -mavx512dq -mavx512vl -mfma -mf16c)
if(MINGW AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # On Windows, g++ spills wide vectors with aligned moves to a stack that it has not aligned.
  list(APPEND avx2_flags -Wa,-muse-unaligned-vector-move)
  list(APPEND avx512_flags -Wa,-muse-unaligned-vector-move)
endif()

if(NOT WINGBEAT_ISAS)
  set(WINGBEAT_ISAS ${known})
endif()
foreach(set IN LISTS WINGBEAT_ISAS)
  if(NOT set IN_LIST known)
    message(FATAL_ERROR "WINGBEAT_ISAS has ${set}; for this processor, list some of ${known}")
  endif()
  wingbeat_cpu_kernels(${set} ${${set}_flags})
  string(TOUPPER WINGBEAT_HAS_${set} macro)
  set_property(SOURCE instruction_set.cpp APPEND PROPERTY COMPILE_DEFINITIONS ${macro})
endforeach()
