// The device's side of these tests. It is compiled at run time, by NVRTC or by the emulator.

#include "wingbeat/kernel.hpp"

// As much of <cuda_fp16.h> as the library uses, since these kernels see no toolkit's headers.
// examples/kernel/half_precision.cu has the real one.
struct __half {
  __half() = default;
  explicit __half(float value) {
    const auto wide = __builtin_bit_cast(unsigned, value * 0x1p-112F);
    bits = static_cast<unsigned short>((wide >> 16 & 0x8000) + ((wide + 0x1000) >> 13 & 0x7fff));
  }
  unsigned short bits;
};

inline float __half2float(__half value) {
  const unsigned wide = (value.bits & 0x8000U) << 16 | (value.bits & 0x7fffU) << 13;
  return __builtin_bit_cast(float, wide) * 0x1p112F;
}

using namespace wingbeat::kernel;

struct Arguments {
  const void* input;
  void* output;
  const void* other;
  int count;
  int mode;
};

/// The bits of `Modes`, as in fft_test.cpp.
enum : int {
  callables = 1,
  registers = 2,
  in_shared = 4,
  turned = 8,
  convolved = 16,
  chained = 32
};

template <class F, int Modes>
__device__ void check(const Arguments& arguments) {
  using Input = typename F::Input;
  using Output = typename F::Output;
  char* shared = detail::shared_memory();
  const long long t = F::transform_index();
  const bool active = t < arguments.count;
  const Input* input = static_cast<const Input*>(arguments.input) + t * F::input_length;
  Output* output = static_cast<Output*>(arguments.output) + t * F::output_length;
  Input* back = static_cast<Input*>(arguments.output) + t * F::input_length;

  if constexpr ((Modes & callables) != 0) {
    if (arguments.mode == callables) {
      F::run([&](int i) { return input[i]; },
             [&](int k, typename F::Result value) { output[k] = static_cast<Output>(value); },
             shared, {.active = active});
    }
  }
  if constexpr ((Modes & turned) != 0) {
    if (arguments.mode == turned) {
      F::run(read(input), write(output), shared, {.active = active, .inverse = t % 2 != 0});
    }
  }
  if constexpr ((Modes & convolved) != 0) {
    if (arguments.mode == convolved) {
      const auto gains = read(static_cast<const float*>(arguments.other));
      F::convolve(read(input), result() * gains, write(back), shared, {.active = active});
    }
  }
  if constexpr ((Modes & (registers | chained)) != 0) {
    if (arguments.mode == registers || arguments.mode == chained) {
      Input in[F::elements_per_thread];
      Output out[F::elements_per_thread];
      WINGBEAT_UNROLL
      for (int slot = 0; slot < F::elements_per_thread; ++slot) {
        // A spare slot may hold anything.
        const int i = F::input_index(slot);
        in[slot] = active && i >= 0 ? input[i] : detail::convert<Input>(999.0F);
      }
      F::run_on_registers(in, out, shared);
      if constexpr ((Modes & chained) != 0) F::Inverse::run_on_registers(out, in, shared);
      WINGBEAT_UNROLL
      for (int slot = 0; slot < F::elements_per_thread && active; ++slot) {
        const int k = arguments.mode == chained ? F::input_index(slot) : F::output_index(slot);
        if (k >= 0 && arguments.mode == chained) back[k] = in[slot];
        if (k >= 0 && arguments.mode != chained) output[k] = out[slot];
      }
    }
  }
  if constexpr ((Modes & in_shared) != 0) {
    if (arguments.mode == in_shared) {
      for (int i = F::thread_index(); i < F::input_length && active;
           i += F::threads_per_transform) {
        F::shared_input(shared)[i] = input[i];
      }
      F::run_on_shared(shared, {.active = active});
      for (int k = F::thread_index(); k < F::output_length && active;
           k += F::threads_per_transform) {
        output[k] = F::shared_output(shared)[k];
      }
    }
  }
}
