#include <algorithm>
#include <complex>
#include <limits>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <wingbeat/cache.hpp>

#include "cpu/machine.hpp"
#include "cpu/range.hpp"
#include "cpu/stored.hpp"
#include "signal/cpu/programs.hpp"
#include "signal/cpu/resources.hpp"

namespace wingbeat::signal {
namespace {

Extent volume_of(const Blockings& chosen, Extent Blocking::*member) {
  return chosen[0].*member * chosen[1].*member * chosen[2].*member;
}

/// In passes of radix 2 over one point.
double cost_of(const Convolution& convolution, const Blockings& chosen, double passes) {
  constexpr double copies = 5;
  constexpr double for_each_row = 300;
  const auto points = static_cast<double>(volume_of(chosen, &Blocking::length));
  const double bytes = points * core::bytes_of(convolution.type);
  const cpu::Caches& caches = cpu::caches();
  const double slowdown = 4 * bytes <= caches.l1   ? 1
                          : 3 * bytes <= caches.l2 ? 1.2
                          : 4 * bytes <= caches.l3 ? 1.6
                                                   : 2.2;
  const double each = points * ((passes + copies) * slowdown + for_each_row / chosen[2].length);
  const auto blocks = static_cast<double>(volume_of(chosen, &Blocking::blocks));
  return each * (blocks * convolution.results + 0.5 * convolution.filters);
}

Blockings choose_blockings(const Convolution& convolution, std::size_t most_bytes) {
  std::vector<std::pair<Blocking, double>> blockings[3];
  for (int a = 0; a < 3; ++a) {
    for (const Blocking& blocking : convolution.blockings(a)) {
      blockings[a].emplace_back(blocking, transform_cost(blocking.length));
    }
  }
  Blockings best;
  std::pair<double, double> least{std::numeric_limits<double>::infinity(), 0};
  for (const auto& first : blockings[0]) {
    for (const auto& second : blockings[1]) {
      for (const auto& third : blockings[2]) {
        const Blockings chosen{first.first, second.first, third.first};
        // A block, and as much again for the transforms' own scratch.
        const double bytes =
            2.0 * volume_of(chosen, &Blocking::length) * core::bytes_of(convolution.type);
        const std::pair cost{
            std::max(bytes - static_cast<double>(most_bytes), 0.0),
            cost_of(convolution, chosen, first.second + second.second + third.second)};
        if (cost < least) {
          least = cost;
          best = chosen;
        }
      }
    }
  }
  return best;
}

/// Overlap-save (Stockham 1966) on every axis. A task loads a few blocks, transforms them an axis
/// at a time, multiplies, transforms back and stores, all in the cache where the filter is short
/// enough. Lines that are all zero on the way there, or not wanted on the way back, are not
/// transformed. The blocks of one filter follow each other, so that a thread transforms a filter
/// that comes with the call about once.
template <class T>
class ConvolutionProgram final : public FixedProgram {
 public:
  ConvolutionProgram(const Convolution& convolution, const void* filter, const PlanOptions& options)
      : problem_(convolution),
        blockings_(choose_blockings(convolution, options.max_workspace_bytes)),
        width_(convolution.is_complex() ? 2 : 1),
        bins_(convolution.is_complex() ? blockings_[2].length : blockings_[2].length / 2 + 1),
        rows_(blockings_[0].length * blockings_[1].length),
        pitch_(core::round_up(bins_, line)),
        blocks_(convolution.results * volume_of(blockings_, &Blocking::blocks)) {
    // The rows of a column would otherwise share a few sets of the cache.
    if (rows_ > 1 && pitch_ % (4 * line) == 0) pitch_ += line;
    const Extent block_bytes = rows_ * pitch_ * Extent{sizeof(Complex)};
    const Extent fit = options.device == Device::cpu()
                           ? group_bytes / block_bytes
                           : std::min(device_batch_bytes / block_bytes, most_in_group);
    group_ = std::clamp<Extent>(fit >= 16 ? fit / 16 * 16 : fit, 1, blocks_);
    threads_ = Threads(options, core::ceil_div(blocks_, group_),
                       2.0 * blocks_ * volume_of(blockings_, &Blocking::length),
                       0x1p18 + (filter == nullptr ? 3.0 : 2.0) * group_ * block_bytes);

    PlanOptions inner = threads_.inner_options(options);
    spectrum_at_ = group_ * block_bytes;
    workspace_at_ = spectrum_at_ + (filter == nullptr ? block_bytes : 0);
    inner.max_workspace_bytes -=
        std::min(inner.max_workspace_bytes, static_cast<std::size_t>(workspace_at_));
    std::size_t most = 0;
    if (filter == nullptr) {
      most = host_workspace_bytes(filter_transform_.emplace(
          cached_plan(convolution.filter_transform(blockings_, true), inner)));
    } else {
      filters_ = convolution.filter_spectra<T>(filter, blockings_, true, options);
    }
    for (int axis = 2; axis >= convolution.first_axis; --axis) {
      forward_.push_back(cached_plan(axis_problem(axis, Direction::forward), inner));
      inverse_.insert(inverse_.begin(), cached_plan(axis_problem(axis, Direction::inverse), inner));
      most = std::max(
          {most, host_workspace_bytes(forward_.back()), host_workspace_bytes(inverse_.front())});
    }
    scratch_bytes_ = workspace_at_ + core::round_up(static_cast<Extent>(most), 64);
    const core::Trip trip{
        .work = describe(convolution, blockings_),
        .method =
            core::concat("pad, transform, multiply, transform back and crop, ",
                         core::format_bytes(static_cast<std::size_t>(workspace_at_)), " at a time"),
        .bytes_read =
            convolution.input().bytes() + (filter == nullptr ? convolution.filter().bytes() : 0),
        .bytes_written = convolution.output().bytes()};
    recipe_ = threads_.recipe(trip, threads_.scratch_bytes(scratch_bytes_));
  }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream /*stream*/) const override {
    const auto run_tasks = [&](Extent begin, Extent end, std::byte* scratch) {
      Worker worker{input.data, extra_input(input, 0), output.data, scratch};
      for (Extent task = begin; task < end; ++task) {
        core::check_interrupt();
        run_group(task * group_, worker);
      }
    };
    threads_.share(core::ceil_div(blocks_, group_), workspace, scratch_bytes_, run_tasks);
  }

 private:
  using Complex = std::complex<T>;
  /// The complex numbers in a cache line.
  static constexpr Extent line = cpu::cache_line / sizeof(Complex);
  static constexpr Extent group_bytes = 16 << 10;
  static constexpr Extent most_in_group = group_bytes / cpu::cache_line;

  struct Block {
    Extent result;
    Extent filter;
    /// Of its first output, on each axis.
    Extent corner[3];
  };

  /// One thread's part of a call.
  struct Worker {
    void* input;
    const void* taps;
    void* output;
    std::byte* scratch;
    /// The filter whose spectrum is in the scratch, and the power of two that was taken out of it.
    Extent filter = -1;
    int exponent = 0;
  };

  Problem axis_problem(int axis, Direction direction) const {
    const bool forward = direction == Direction::forward;
    std::vector<Extent> shape{blockings_[0].length, blockings_[1].length,
                              axis == 2 ? blockings_[2].length : bins_};
    for (std::size_t a = 0; a < static_cast<std::size_t>(axis); ++a) {
      shape[a] = forward ? blockings_[a].filled : blockings_[a].step;
    }
    const Kind kind = axis < 2 || width_ == 2 ? Kind::c2c : forward ? Kind::r2c : Kind::c2r;
    const Extent in = pitch_ * (kind == Kind::r2c ? 2 : 1);
    const Extent out = pitch_ * (kind == Kind::c2r ? 2 : 1);
    return Problem(kind, core::precision_of(problem_.type), shape)
        .axes({axis})
        .batch(group_)
        .direction(direction)
        .norm(forward ? Norm::backward : Norm::forward)
        .in_place()
        .input_strides({blockings_[1].length * in, in, 1})
        .output_strides({blockings_[1].length * out, out, 1})
        .input_distance(rows_ * in)
        .output_distance(rows_ * out);
  }

  Block locate(Extent index) const {
    Block block{};
    for (std::size_t a = 3; a-- > 0;) {
      if (blockings_[a].blocks == 1) continue;
      block.corner[a] = index % blockings_[a].blocks * blockings_[a].step;
      index /= blockings_[a].blocks;
    }
    const Extent repeats = problem_.repeats();
    block.filter = index / repeats;
    block.result = index % repeats * problem_.filters + block.filter;
    return block;
  }

  /// A group that leaves the range is done again, with a power of two out of the blocks to blame.
  void run_group(Extent first, Worker& worker) const {
    const Extent count = std::min(group_, blocks_ - first);
    const auto tile = [&](Extent i) { return at<T>(worker.scratch, 0) + i * 2 * rows_ * pitch_; };
    const cpu::RangeWatch watch;
    Block blocks[most_in_group];
    for (Extent i = 0; i < count; ++i) load(blocks[i] = locate(first + i), worker.input, tile(i));
    std::fill(tile(count), tile(group_), T{0});
    int of_filters[std::size(blocks)];
    convolve({blocks, blocks + count}, worker, of_filters);
    const auto raised = watch.raised();
    int exponents[std::size(blocks)];
    bool again = false;
    for (Extent i = 0; i < count; ++i) {
      const bool overflowed =
          (raised & cpu::RangeWatch::overflow) != 0 && std::isinf(peak(tile(i)));
      store(blocks[i], of_filters[i], tile(i), worker.output);
      if (raised == 0) continue;
      load(blocks[i], worker.input, tile(i));
      exponents[i] = cpu::exponent_to_remove(peak(tile(i)), overflowed);
      for (Extent row = 0; row < rows_; ++row) {
        cpu::scale_by(-exponents[i], tile(i) + 2 * row * pitch_, blockings_[2].length * width_);
      }
      again = again || exponents[i] != 0;
    }
    if (!again) return;
    convolve({blocks, blocks + count}, worker, of_filters);
    for (Extent i = 0; i < count; ++i)
      store(blocks[i], exponents[i] + of_filters[i], tile(i), worker.output);
  }

  /// Gives the power of two that was taken out of each block's filter.
  void convolve(std::span<const Block> blocks, Worker& worker, int* exponents) const {
    const View all = host_view(at<Complex>(worker.scratch, 0), group_ * rows_ * pitch_);
    const ExecuteOptions options{
        .workspace = {worker.scratch + workspace_at_,
                      static_cast<std::size_t>(scratch_bytes_ - workspace_at_)}};
    for (const Plan& plan : forward_) plan.execute(all, options);
    auto* own = at<Complex>(worker.scratch, spectrum_at_);
    for (T* tile = at<T>(worker.scratch, 0); const Block& block : blocks) {
      if (filter_transform_ && std::exchange(worker.filter, block.filter) != block.filter) {
        worker.exponent = problem_.place_filter(worker.taps, block.filter, blockings_, true, own);
        filter_transform_->execute(host_view(own, rows_ * bins_), options);
      }
      const Complex* spectrum =
          filter_transform_ ? own : filters_.bins.data() + block.filter * rows_ * bins_;
      *exponents++ = filter_transform_ ? worker.exponent : filters_.exponents.begin()[block.filter];
      multiply(reinterpret_cast<const T*>(spectrum),
               std::exchange(tile, tile + 2 * rows_ * pitch_));
    }
    for (const Plan& plan : inverse_) plan.execute(all, options);
  }

  T peak(const T* tile) const {
    T largest = 0;
    for (Extent row = 0; row < rows_; ++row, tile += 2 * pitch_) {
      largest = std::max(largest, cpu::peak_of(tile, blockings_[2].length * width_));
    }
    return largest;
  }

  /// The index in the signal of a point of a block, or -1 for padding.
  Extent source_of(const Block& block, std::size_t a, Extent point) const {
    const Extent n = problem_.axes[a].signal;
    Extent index = blockings_[a].origin + block.corner[a] + point;
    if (blockings_[a].wraps) index += index < 0 ? n : index >= n ? -n : 0;
    return index >= 0 && index < n ? index : -1;
  }

  void load(const Block& block, void* input, T* tile) const {
    const auto& axes = problem_.axes;
    const Extent signal = problem_.signals == 1 ? 0 : block.result;
    for (Extent i = 0; i < blockings_[0].length; ++i) {
      const Extent plane = source_of(block, 0, i);
      for (Extent j = 0; j < blockings_[1].length; ++j, tile += 2 * pitch_) {
        const Extent row = source_of(block, 1, j);
        if (plane < 0 || row < 0) {
          std::fill_n(tile, 2 * bins_, T{0});
        } else {
          const Extent start =
              ((signal * axes[0].signal + plane) * axes[1].signal + row) * axes[2].signal;
          load_row(input, start, blockings_[2].origin + block.corner[2], tile);
        }
      }
    }
  }

  void load_row(void* input, Extent start, Extent origin, T* out) const {
    const Extent n = problem_.axes[2].signal;
    const Extent length = blockings_[2].length;
    const Extent reach = blockings_[2].wraps ? n : 0;
    Extent done = 0;
    for (Extent period = -reach; period <= reach; period += n) {
      const Extent begin = std::clamp(period - origin, done, length);
      const Extent end = std::clamp(period + n - origin, begin, length);
      std::fill(out + done * width_, out + begin * width_, T{0});
      if (end > begin) {
        cpu::load_run({input, stored_type_of(problem_.types.input),
                       (start + origin + begin - period) * width_, (end - begin) * width_},
                      out + begin * width_);
      }
      done = end;
    }
    std::fill(out + done * width_, out + length * width_, T{0});
  }

  void multiply(const T* __restrict filter, T* __restrict tile) const {
    for (Extent row = 0; row < rows_; ++row, filter += 2 * bins_, tile += 2 * pitch_) {
      for (Extent k = 0; k < 2 * bins_; k += 2) {
        const T re = tile[k] * filter[k] - tile[k + 1] * filter[k + 1];
        tile[k + 1] = tile[k] * filter[k + 1] + tile[k + 1] * filter[k];
        tile[k] = re;
      }
    }
  }

  /// Puts back the exponents that were taken out of the block and its filter.
  void store(const Block& block, int exponent, T* tile, void* output) const {
    const auto& axes = problem_.axes;
    const auto kept = [&](std::size_t a) {
      return std::min(blockings_[a].step, axes[a].output - block.corner[a]);
    };
    for (Extent i = 0; i < kept(0); ++i) {
      for (Extent j = 0; j < kept(1); ++j) {
        const Extent plane = block.result * axes[0].output + block.corner[0] + i;
        const Extent row = plane * axes[1].output + block.corner[1] + j;
        T* values = tile + 2 * (i * blockings_[1].length + j) * pitch_;
        cpu::scale_by(exponent, values, kept(2) * width_);
        cpu::store_run({output, stored_type_of(problem_.types.output),
                        (row * axes[2].output + block.corner[2]) * width_, kept(2) * width_},
                       values);
      }
    }
  }

  Convolution problem_;
  Blockings blockings_;
  /// The real numbers in an element.
  Extent width_;
  Extent bins_;
  /// In a block.
  Extent rows_;
  /// Between rows, in complex numbers.
  Extent pitch_;
  Extent blocks_;
  /// The first for filters that came with the plan, and the second for those of a call.
  FilterSpectra<T> filters_;
  std::optional<Plan> filter_transform_;
  /// The blocks in a task.
  Extent group_ = 1;
  Threads threads_;
  std::vector<Plan> forward_;
  std::vector<Plan> inverse_;
  Extent spectrum_at_ = 0;
  Extent workspace_at_ = 0;
  Extent scratch_bytes_ = 0;
};

}  // namespace

ProgramPointer plan_convolution_on_cpu(const Convolution& convolution, const void* filter,
                                       const PlanOptions& options) {
  return make_program<ConvolutionProgram>(core::precision_of(convolution.type), convolution, filter,
                                          options);
}

}  // namespace wingbeat::signal
