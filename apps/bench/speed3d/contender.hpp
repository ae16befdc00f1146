#pragma once

#include <complex>
#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include <wingbeat/mpi.hpp>

#include "bench/speed3d/arguments.hpp"
#include "core/element.hpp"

namespace wingbeat::speed3d {

using core::bytes_of;

/// This process's, which `main` sets.
inline int world_rank = 0;

/// A rank's elements, row-major in its box. Real ones have imaginary parts of 0.
using Values = std::vector<std::complex<double>>;

/// A library's forward and backward plans, with their data.
class Contender {
 public:
  virtual ~Contender() = default;

  virtual void write(const Values& input) = 0;
  /// Divides by the number of points, as heFFTe's full scaling does; or leaves that to `rescale`.
  virtual void forward() = 0;
  virtual void backward() = 0;
  /// Follows each backward transform, and is not timed.
  virtual void rescale() {}
  /// The scaled spectrum after `forward`, and the input again after `backward` and `rescale`.
  virtual Values read(bool spectrum) = 0;

  mpi::Box input_box;
  mpi::Box output_box;
  std::vector<std::vector<int>> grids;
  std::size_t memory_bytes = 0;
  std::string explanation;
};

/// Elements of any type, on a 64-byte boundary.
class HostArray {
 public:
  HostArray() = default;
  explicit HostArray(std::size_t bytes) : lines_(bytes / sizeof(Line) + 1) {}

  void* data() { return lines_.data(); }
  std::size_t bytes() const { return lines_.size() * sizeof(Line); }

  /// Rows of `row` elements lie `pitch` apart.
  void write(const Values& values, ElementType type, Extent row = 1, Extent pitch = 1) {
    const auto* parts = reinterpret_cast<const double*>(values.data());
    visit(std::ssize(values), type, row, pitch, [&](auto& part, Extent index) {
      part = static_cast<std::remove_reference_t<decltype(part)>>(parts[index]);
    });
  }

  Values read(Extent count, ElementType type, Extent row = 1, Extent pitch = 1) {
    Values values(count);
    auto* parts = reinterpret_cast<double*>(values.data());
    visit(count, type, row, pitch, [&](auto& part, Extent index) { parts[index] = part; });
    return values;
  }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };

  /// Calls `each` with every real number, and its index among the parts of `Values`.
  template <class Each>
  void visit(Extent count, ElementType type, Extent row, Extent pitch, const Each& each) {
    const Extent parts = core::is_complex(type) ? 2 : 1;
    const auto over = [&](auto* numbers) {
      for (Extent first = 0; first < count; first += row, numbers += pitch * parts) {
        for (Extent i = 0; i < row; ++i) {
          for (Extent part = 0; part < parts; ++part) {
            each(numbers[i * parts + part], 2 * (first + i) + part);
          }
        }
      }
    };
    bytes_of(type) == 4 * parts ? over(static_cast<float*>(data()))
                                : over(static_cast<double*>(data()));
  }

  std::vector<Line> lines_;
};

std::unique_ptr<Contender> make_wingbeat(const Arguments& arguments);
std::unique_ptr<Contender> make_fftw_mpi(const Arguments& arguments);

/// The seconds for one copy of a rank's input box, in the memory where the engine keeps it.
double copy_seconds(const Arguments& arguments);

}  // namespace wingbeat::speed3d
