// Times the fused transforms on a GPU, each against a chain of cuFFT and separate kernels, and the
// DCT against Wingbeat's own r2c. Each chain's result is compared with Wingbeat's.
//
//     wingbeat-bench-signal [welch|circular|callbacks|padded|dct|half]...

#include <cufftXt.h>
#include <nvrtc.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include <wingbeat/signal.hpp>
#include <wingbeat/wingbeat.hpp>

namespace wb = wingbeat;
using wb::Extent;

namespace {

using Work = std::function<void()>;
constexpr int threads = 256;
/// The floats of each of the large arrays.
constexpr Extent room = Extent{5} << 26;
const wb::PlanOptions on_gpu{.device = wb::Device::cuda()};
const bool explains = std::getenv("WINGBEAT_EXPLAIN") != nullptr;

template <class Status>
void check(Status status, const char* what) {
  if (status != 0) throw std::runtime_error(what + (" failed: " + std::to_string(status)));
}
#define CHECK(call) check(call, #call)

unsigned blocks(Extent count) { return static_cast<unsigned>((count + threads - 1) / threads); }
__device__ unsigned global_thread() { return blockIdx.x * threads + threadIdx.x; }

__global__ void fill(float* x) {
  unsigned hash = global_thread() * 2654435761U;
  hash = (hash ^ hash >> 15) * 2246822519U;
  x[global_thread()] = (hash >> 8) * 0x1p-24F - 0.5F;
}

/// Segments of 4096 that overlap by half: a row of the grid for each, and a plane for each channel.
__global__ void cut(const float4* x, unsigned length, const float4* window, float4* segments) {
  const float4 a = x[blockIdx.z * (length / 4) + blockIdx.y * 512 + global_thread()];
  const float4 w = window[global_thread()];
  segments[(blockIdx.z * gridDim.y + blockIdx.y) * 1024 + global_thread()] = {a.x * w.x, a.y * w.y,
                                                                              a.z * w.z, a.w * w.w};
}

__global__ void average(const float2* spectra, int segments, float* power) {
  const unsigned k = global_thread();
  if (k > 2048) return;
  float sum = 0;
#pragma unroll 8
  for (int s = 0; s < segments; ++s) {
    const float2 z = spectra[(blockIdx.y * segments + s) * 2049 + k];
    sum += z.x * z.x + z.y * z.y;
  }
  power[blockIdx.y * 2049 + k] = sum / segments * (k % 2048 == 0 ? 1 : 2);
}

/// Two bins for each thread.
__global__ void multiply(float4* x, const float4* filter, unsigned pairs, unsigned total) {
  if (global_thread() >= total) return;
  const float4 a = x[global_thread()];
  const float4 b = filter[global_thread() % pairs];
  x[global_thread()] = {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x, a.z * b.z - a.w * b.w,
                        a.z * b.w + a.w * b.z};
}

/// Pads or crops squares or cubes, a row for each warp: the target's corner is the source's element
/// (start, start, ...).
__global__ void reframe(const float* source, int from, float* target, int to, int rank, int start,
                        int rows) {
  const int row = global_thread() / 32;
  if (row >= rows) return;
  const int y = row % to + start;
  const int z = rank == 3 ? row / to % to + start : 0;
  const int item = rank == 3 ? row / to / to * from : row / to;
  const float* line = source + ((item + z) * from + y) * from + start;
#pragma unroll 4
  for (int x = threadIdx.x % 32; x < to; x += 32) {
    target[row * to + x] = y < from && z < from && x + start < from ? line[x] : 0;
  }
}

/// The median milliseconds of each piece of work, taking turns.
std::vector<double> race(const std::vector<Work>& works) {
  constexpr int repeats = 4;
  cudaEvent_t start;
  cudaEvent_t stop;
  CHECK(cudaEventCreate(&start));
  CHECK(cudaEventCreate(&stop));
  std::vector<std::vector<float>> times(works.size(), std::vector<float>(7));
  for (int round = 0; round < 7; ++round) {
    for (std::size_t i = 0; i < works.size(); ++i) {
      works[i]();
      CHECK(cudaEventRecord(start));
      for (int repeat = 0; repeat < repeats; ++repeat) works[i]();
      CHECK(cudaEventRecord(stop));
      CHECK(cudaEventSynchronize(stop));
      CHECK(cudaEventElapsedTime(&times[i][round], start, stop));
    }
  }
  CHECK(cudaGetLastError());
  std::vector<double> medians;
  for (auto& list : times) {
    std::ranges::sort(list);
    medians.push_back(list[3] / repeats);
  }
  return medians;
}

std::vector<float> download(const float* data, Extent count) {
  std::vector<float> values(count);
  CHECK(cudaMemcpy(values.data(), data, count * sizeof(float), cudaMemcpyDefault));
  return values;
}

/// Relative, over the last part of two results.
double difference(const float* a, const float* b, Extent count) {
  const Extent part = std::min<Extent>(count, 1 << 20);
  const auto x = download(a + count - part, part);
  const auto y = download(b + count - part, part);
  double error = 0;
  double energy = 0;
  for (Extent i = 0; i < part; ++i) {
    error += std::pow(x[i] - y[i], 2);
    energy += std::pow(y[i], 2);
  }
  return std::sqrt(error / energy);
}

class Cufft {
 public:
  Cufft(std::vector<int> shape, cufftType type, Extent batch,
        const std::function<void(cufftHandle)>& prepare = {}) {
    CHECK(cufftCreate(&plan_));
    if (prepare) prepare(plan_);
    std::size_t bytes = 0;
    CHECK(cufftMakePlanMany(plan_, static_cast<int>(shape.size()), shape.data(), nullptr, 1, 0,
                            nullptr, 1, 0, type, static_cast<int>(batch), &bytes));
  }
  Cufft(const Cufft&) = delete;
  ~Cufft() { cufftDestroy(plan_); }
  void operator()(void* in, void* out, int sign) const { CHECK(cufftXtExec(plan_, in, out, sign)); }

 private:
  cufftHandle plan_ = 0;
};

/// A load callback that multiplies by a filter of n bins, ready for link-time optimisation.
std::string product_callback(int n) {
  const std::string text =
      "__device__ float2 product(void* in, unsigned long long i, void* filter, void*) {"
      "  const float2 a = static_cast<float2*>(in)[i], b = static_cast<float2*>(filter)[i % " +
      std::to_string(n) +
      "];"
      "  return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; }";
  nvrtcProgram program;
  const char* options[] = {"-dlto", "-rdc=true"};
  std::size_t bytes = 0;
  CHECK(nvrtcCreateProgram(&program, text.c_str(), "product.cu", 0, nullptr, nullptr));
  CHECK(nvrtcCompileProgram(program, 2, options));
  CHECK(nvrtcGetLTOIRSize(program, &bytes));
  std::string code(bytes, '\0');
  CHECK(nvrtcGetLTOIR(program, code.data()));
  CHECK(nvrtcDestroyProgram(&program));
  return code;
}

class Bench {
 public:
  Bench() {
    for (float** array : {&input_, &ours_, &theirs_, &first_, &second_, &filter_}) {
      CHECK(cudaMalloc(array, room * sizeof(float)));
    }
    fill<<<blocks(room), threads>>>(input_);
  }

  void welch() {
    std::vector<float> window;
    for (const double weight : wb::Window("hann").weights(4096)) window.push_back(weight / 2048);
    CHECK(cudaMemcpy(filter_, window.data(), 4096 * sizeof(float), cudaMemcpyDefault));
    for (int length = 1 << 16; length <= 1 << 20; length *= 2) {
      const wb::SpectralPlan plan(
          wb::Estimate::welch, {.length = length, .channels = 128},
          {.segment = 4096, .detrend = wb::Detrend::none, .scaling = wb::Scaling::spectrum},
          on_gpu);
      const int segments = length / 2048 - 1;
      const Cufft fft({4096}, CUFFT_R2C, 128 * segments);
      const auto times =
          race({runner(plan, wb::ElementType::float32, wb::ElementType::float32), [&] {
                  cut<<<dim3(4, segments, 128), threads>>>(quads(input_), length, quads(filter_),
                                                           quads(first_));
                  fft(first_, second_, CUFFT_FORWARD);
                  average<<<dim3(9, 128), threads>>>(reinterpret_cast<float2*>(second_), segments,
                                                     theirs_);
                }});
      row("128 x " + std::to_string(length), times, difference(ours_, theirs_, 128 * 2049));
    }
  }

  void circular(bool callbacks) {
    constexpr Extent points = 1 << 25;
    for (int n = 256; n <= 8192; n *= 2) {
      const auto taps = download(input_, 2 * n);
      const wb::ConvolutionPlan plan(
          {n}, {taps.data(), wb::ElementType::complex64, n, wb::MemorySpace::host}, {n},
          {.mode = wb::ConvolutionMode::circular, .batch = points / n}, on_gpu);
      upload_scaled(taps, 1.0F / n, filter_);
      Cufft({n}, CUFFT_C2C, 1)(filter_, filter_, CUFFT_FORWARD);
      const Cufft fft({n}, CUFFT_C2C, points / n);
      const std::string code = callbacks ? product_callback(n) : "";
      const Cufft back({n}, CUFFT_C2C, points / n, [&](cufftHandle handle) {
        if (!callbacks) return;
        CHECK(cufftXtSetJITCallback(handle, "product", code.data(), code.size(),
                                    CUFFT_CB_LD_COMPLEX, reinterpret_cast<void**>(&filter_)));
      });
      const auto times =
          race({runner(plan, wb::ElementType::complex64, wb::ElementType::complex64), [&] {
                  fft(input_, theirs_, CUFFT_FORWARD);
                  if (!callbacks)
                    multiply<<<blocks(points / 2), threads>>>(quads(theirs_), quads(filter_), n / 2,
                                                              points / 2);
                  back(theirs_, theirs_, CUFFT_INVERSE);
                }});
      row(std::to_string(n), times, difference(ours_, theirs_, 2 * points));
    }
  }

  /// Real signals, and a filter of their size. The chain pads to the faster of the least length
  /// that will do and the next power of two.
  void padded(int n, int rank, int batch, wb::ConvolutionMode mode) {
    const auto volume = [&](int length) { return static_cast<int>(std::pow(length, rank)); };
    const bool full = mode == wb::ConvolutionMode::full;
    const int kept = full ? 2 * n - 1 : n;
    const auto taps = download(input_, volume(n));
    const std::vector<Extent> shape(rank, n);
    const wb::ConvolutionPlan plan(shape, taps, shape, {.mode = mode, .batch = batch}, on_gpu);
    const Work ours = runner(plan, wb::ElementType::float32, wb::ElementType::float32);
    const auto frame = [&](const float* source, int from, float* target, int to, int start,
                           int items) {
      const int rows = items * (volume(to) / to);
      reframe<<<blocks(32LL * rows), threads>>>(source, from, target, to, rank, start, rows);
    };
    std::vector<double> best;
    for (int length = full ? 2 * n : 3 * n / 2; length <= 2 * n; length += n / 2) {
      const std::vector<int> lengths(rank, length);
      const unsigned pairs = volume(length) / length * (length / 2 + 1) / 2;
      upload_scaled(taps, 1.0F / volume(length), second_);
      frame(second_, n, first_, length, 0, 1);
      Cufft(lengths, CUFFT_R2C, 1)(first_, filter_, CUFFT_FORWARD);
      const Cufft there(lengths, CUFFT_R2C, batch);
      const Cufft back(lengths, CUFFT_C2R, batch);
      const auto times =
          race({ours, [&] {
                  frame(input_, n, first_, length, 0, batch);
                  there(first_, second_, CUFFT_FORWARD);
                  multiply<<<blocks(pairs * batch), threads>>>(quads(second_), quads(filter_),
                                                               pairs, pairs * batch);
                  back(second_, first_, CUFFT_INVERSE);
                  frame(first_, length, theirs_, kept, full ? 0 : (n - 1) / 2, batch);
                }});
      if (best.empty() || times[1] < best[1]) best = times;
    }
    row(std::to_string(n) + "^" + std::to_string(rank) + (full ? " full" : " same"), best,
        difference(ours_, theirs_, plan.output_size()));
  }

  /// Two of Wingbeat's own problems, on 2^26 points.
  void versus(const std::string& ours, const std::string& other, const std::string& shape,
              const std::string& fields = "") {
    const auto work = [&](const std::string& spelling) {
      const wb::Problem one = wb::Problem::parse(spelling);
      const Extent points = std::min(one.input_size(), one.output_size() * 2);
      const wb::Plan plan(one.batch((Extent{1} << 26) / points), on_gpu);
      return runner(plan, one.input_type(), one.output_type());
    };
    row(shape, race({work(ours + ":f32:" + shape + fields), work(other + ":f32:" + shape)}));
  }

  void summarise(const char* title) {
    std::printf("%s: geometric mean %.2f\n\n", title, std::exp(logs_ / rows_));
    logs_ = rows_ = 0;
  }

 private:
  static float4* quads(float* data) { return reinterpret_cast<float4*>(data); }

  static void upload_scaled(std::vector<float> values, float scale, float* target) {
    for (float& value : values) value *= scale;
    CHECK(cudaMemcpy(target, values.data(), values.size() * sizeof(float), cudaMemcpyDefault));
  }

  /// The workspace is the caller's, as the chains' is.
  template <class Plan>
  Work runner(const Plan& plan, wb::ElementType from, wb::ElementType to) {
    if (explains) std::fputs(plan.explain().c_str(), stdout);
    return [=, this] {
      plan.execute({input_, from, room / 2, wb::MemorySpace::device},
                   {ours_, to, room / 2, wb::MemorySpace::device},
                   {.workspace = {reinterpret_cast<std::byte*>(first_), room * sizeof(float)}});
    };
  }

  void row(const std::string& name, const std::vector<double>& times, double error = 0) {
    std::printf("%-16s %8.4f ms against %8.4f ms: %5.2f times as fast", name.c_str(), times[0],
                times[1], times[1] / times[0]);
    std::printf(error == 0 ? "\n" : "; they differ by %.1e\n", error);
    std::fflush(stdout);
    if (!(error < 1e-5)) throw std::runtime_error("the results differ");
    logs_ += std::log(times[1] / times[0]);
    ++rows_;
  }

  float* input_;
  float* ours_;
  float* theirs_;
  float* first_;
  float* second_;
  float* filter_;
  double logs_ = 0;
  int rows_ = 0;
};

void run(Bench& bench, const std::string& name) {
  if (name == "welch") {
    bench.welch();
  } else if (name == "circular" || name == "callbacks") {
    bench.circular(name == "callbacks");
  } else if (name == "padded") {
    for (const auto mode : {wb::ConvolutionMode::full, wb::ConvolutionMode::same}) {
      bench.padded(1024, 2, 16, mode);
      bench.padded(128, 3, 4, mode);
    }
  } else if (name == "dct") {
    for (const char* shape : {"64", "256", "1024", "4096", "1048576", "64x64", "512x512",
                              "1080x1920", "32x32x32", "128x128x128"}) {
      bench.versus("dct2", "r2c", shape);
    }
  } else if (name == "half") {
    for (const char* shape : {"256", "4096", "1000"})
      bench.versus("c2c", "c2c", shape, ":stored=f16");
  } else {
    throw std::runtime_error("use welch, circular, callbacks, padded, dct or half");
  }
  bench.summarise(name.c_str());
}

}  // namespace

int main(int count, char** words) {
  std::vector<std::string> names(words + 1, words + count);
  if (names.empty()) names = {"welch", "circular", "callbacks", "padded", "dct", "half"};
  try {
    Bench bench;
    for (const std::string& name : names) run(bench, name);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
