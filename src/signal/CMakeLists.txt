set(loops
  cpu/averager.cpp
  cpu/convolution.cpp
  cpu/inverse_stft.cpp
  cpu/sample_buffer.cpp
  cpu/segments.cpp
  stft/cpu.cpp
)
set(planning
  checked_program.cpp
  convolution.cpp
  convolution_plan.cpp
  cpu/spectral.cpp
  framing.cpp
  gpu/convolution.cpp
  gpu/convolution_search.cpp
  gpu/segments.cpp
  gpu/spectral.cpp
  gpu/welch.cpp
  spectral_plan.cpp
  stft/gpu.cpp
  stft/gpu_passes.cpp
  stft/gpu_tile.cpp
  stft/mel_filters.cpp
  stft/plan.cpp
  stft/problem.cpp
  streams.cpp
  window.cpp
)
wingbeat_layer(wingbeat_signal ${planning})
wingbeat_layer(wingbeat_signal_loops ${loops})
# Only the loops over samples need the vectoriser.
target_compile_options(wingbeat_signal PRIVATE -fopenmp-simd $<$<CONFIG:Release>:-O1>)
target_compile_options(wingbeat_signal_loops PRIVATE -fopenmp-simd -fno-math-errno)
