#include "bench/worker/backend.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <numeric>
#include <stdexcept>

#include "bench/common/machine.hpp"
#include "bench/common/tasks.hpp"

namespace wingbeat::bench {
namespace {

constexpr int nan_byte = 0xff;

/// The sum of `work(row, first, end)` over runs of columns that cover an array.
template <class Work>
double sum_over_runs(const Array& array, int threads, const Work& work) {
  const Index columns = array.columns();
  const Index elements = array.rows() * columns;
  std::vector<double> sums(static_cast<std::size_t>(threads));
  run_tasks(threads, threads, [&](Index part) {
    const Index first = elements * part / threads;
    const Index end = elements * (part + 1) / threads;
    double sum = 0;
    for (Index row = first / columns; row * columns < end; ++row) {
      sum += work(row, std::max<Index>(first - row * columns, 0),
                  std::min(end - row * columns, columns));
    }
    sums[part] = sum;
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

void fill_host(void* data, const Array& array, int threads = 1) {
  sum_over_runs(array, threads, [&](Index row, Index first, Index end) {
    const Index mirror = array.is_symmetric() ? array.mirror_row(row) : 0;
    for (Index column = first; column < end; ++column)
      write_input(data, array, row, mirror, column);
    return 0.0;
  });
}

double power_host(const void* data, const Array& array, int threads = 1) {
  return sum_over_runs(array, threads, [&](Index row, Index first, Index end) {
    double sum = 0;
    for (Index column = first; column < end; ++column) sum += power_at(data, array, row, column);
    return sum;
  });
}

std::vector<double> gather_host(const void* data, const Array& array,
                                const std::vector<Index>& offsets) {
  std::vector<double> values;
  values.reserve(offsets.size());
  for (const Index offset : offsets) values.push_back(array.load(data, offset));
  return values;
}

class HostBackend final : public Backend {
 public:
  Fields describe() const override {
    return Fields()
        .set("backend", "host")
        .set("device", processor_name())
        .set("device_type", "cpu");
  }
  std::string list_devices() const override {
    return "cpu: " + processor_name() + ", " + std::to_string(system::count_cores()) + " cores\n";
  }

  void* allocate(std::size_t bytes) override {
    // On a page boundary, so that every library meets the same cache sets.
    constexpr std::size_t page = 4096;
    void* data = bytes > system::physical_memory_bytes()
                     ? nullptr
                     : std::aligned_alloc(page, (bytes + page - 1) / page * page);
    if (data == nullptr) {
      throw std::runtime_error("not enough memory for " + std::to_string(bytes) + " bytes");
    }
    return data;
  }
  void release(void* buffer) noexcept override { std::free(buffer); }
  void upload(void* buffer, const void* host, std::size_t bytes) override {
    std::memcpy(buffer, host, bytes);
  }
  void download(void* host, const void* buffer, std::size_t bytes) override {
    std::memcpy(host, buffer, bytes);
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    std::memcpy(to, from, bytes);
  }
  void synchronize() override {}

  /// RAPL, summed over the packages.
  std::optional<double> joules() override {
    std::optional<double> sum;
    for (int package = 0;; ++package) {
      std::ifstream file("/sys/class/powercap/intel-rapl:" + std::to_string(package) +
                         "/energy_uj");
      double microjoules = 0;
      if (!(file >> microjoules)) return sum;
      sum = sum.value_or(0) + microjoules * 1e-6;
    }
  }

  void poison(void* buffer, std::size_t bytes) override { std::memset(buffer, nan_byte, bytes); }
  void fill(void* buffer, const Array& array) override { fill_host(buffer, array); }
  double power(const void* buffer, const Array& array) override {
    return power_host(buffer, array);
  }
  std::vector<double> gather(const void* buffer, const Array& array,
                             const std::vector<Index>& offsets) override {
    return gather_host(buffer, array, offsets);
  }
};

}  // namespace

void Backend::start_timer() {
  synchronize();
  timer_ = {};
}

double Backend::stop_timer() {
  synchronize();
  return timer_.seconds();
}

std::byte* Backend::staging(std::size_t bytes) {
  if (staging_.size() < bytes) staging_.resize(bytes);
  return staging_.data();
}

void Backend::poison(void* buffer, std::size_t bytes) {
  upload(buffer, std::memset(staging(bytes), nan_byte, bytes), bytes);
}

void Backend::fill(void* buffer, const Array& array) {
  fill_host(staging(array.bytes()), array, system::count_cores());
  upload(buffer, staging_.data(), array.bytes());
}

double Backend::power(const void* buffer, const Array& array) {
  download(staging(array.bytes()), buffer, array.bytes());
  return power_host(staging_.data(), array, system::count_cores());
}

std::vector<double> Backend::gather(const void* buffer, const Array& array,
                                    const std::vector<Index>& offsets) {
  download(staging(array.bytes()), buffer, array.bytes());
  return gather_host(staging_.data(), array, offsets);
}

Backend& host_backend() {
  static HostBackend host;
  return host;
}

void* Buffer::reserve(std::size_t bytes) {
  if (bytes > bytes_) {
    clear();
    data_ = backend_.allocate(bytes);
    bytes_ = bytes;
  }
  return data_;
}

void Buffer::clear() noexcept {
  if (data_ != nullptr) backend_.release(data_);
  data_ = nullptr;
  bytes_ = 0;
}

}  // namespace wingbeat::bench
