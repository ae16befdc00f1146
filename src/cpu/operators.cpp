// Load and store operators on the CPU: the user's own, 16-bit storage, and bands. A chunk of the
// batch is loaded into workspace that stays in the cache, transformed by an ordinary program, and
// stored. A side with no operator is not copied.

#include "cpu/operators.hpp"

#include <algorithm>
#include <complex>
#include <cstdlib>
#include <span>
#include <utility>
#include <vector>

#include "core/factor.hpp"
#include "core/text.hpp"
#include "cpu/engine.hpp"
#include "cpu/planner/planner.hpp"
#include "cpu/range.hpp"
#include "cpu/stored.hpp"

namespace wingbeat::cpu {
namespace {

using core::Band;
using core::Dimension;
using core::Geometry;
using core::Storage;

/// One of the user's arrays, and the dense copy of a chunk of it, whose dimensions are in the same
/// order. The first loop of a chunk's geometry is the one that is cut.
template <class T>
class StagedArray {
 public:
  /// Gives `chunk` the layout of the copy on this side, if it needs one.
  StagedArray(Geometry& chunk, bool output, const ElementOperator& step)
      : output_(output),
        storage_(output ? chunk.output : chunk.input),
        stored_(chunk.stored(output)),
        parts_(chunk.kind == Kind::c2c || storage_ != Storage::real ? 2 : 1),
        callable_(step.callable) {
    auto& bands = output ? chunk.output_bands : chunk.input_bands;
    if (!callable_ && stored_ == StoredType::native && bands.empty() && parts_ == stored_parts())
      return;
    const auto stride = output ? &Dimension::output_stride : &Dimension::input_stride;
    std::vector<std::pair<Level, Dimension*>> all;
    all.reserve(chunk.loops.size() + chunk.axes.size());
    for (Dimension& loop : chunk.loops)
      all.push_back({{{loop.size, loop.size}, loop.*stride, all.empty()}, &loop});
    for (std::size_t i = 0; Dimension & axis : chunk.axes)
      all.push_back({{core::band_of(chunk, output, i++), axis.*stride}, &axis});
    std::ranges::stable_sort(all, std::greater(),
                             [](const auto& each) { return std::abs(each.first.stride); });
    reals_ = parts_;
    for (auto each = all.rbegin(); each != all.rend(); ++each) {
      each->second->*stride = reals_ / parts_;
      each->first.step = std::exchange(reals_, reals_ * each->first.band.size);
      if (each->first.band.size > 1 || all.size() == 1)
        levels_.insert(levels_.begin(), each->first);
    }
    if (levels_.empty()) levels_.push_back(all.back().first);
    // Levels that continue one another make one row.
    row_stride_ = levels_.back().stride;
    while (levels_.size() > 1 && levels_.back().band.is_whole() && !levels_.back().is_cut &&
           levels_.end()[-2].stride == levels_.back().stride * levels_.back().band.size) {
      levels_.pop_back();
    }
    bands.clear();
    (output ? chunk.output : chunk.input) = parts_ == 1 ? Storage::real : Storage::interleaved;
    (output ? chunk.output_stored : chunk.input_stored) = StoredType::native;
  }

  bool is_copied() const { return reals_ > 0; }
  Index bytes() const {
    return core::round_up(reals_ * Index{sizeof(T)}, core::workspace_alignment);
  }

  /// Where a program finds the chunk that starts at element `index`.
  core::Operand operand(const core::Operand& user, Extent index, T* dense) const {
    if (is_copied()) return {dense};
    const Extent at = storage_ == Storage::interleaved ? 2 * index : index;
    return {static_cast<T*>(user.data) + at,
            storage_ == Storage::split ? static_cast<T*>(user.imaginary) + at : nullptr};
  }

  /// Loads or stores the first `items` of that chunk.
  void move(const core::Operand& user, Extent index, Extent items, T* dense,
            std::size_t depth = 0) const {
    if (!is_copied()) return;
    const auto& [whole, stride, is_cut, step] = levels_[depth];
    const Band band = is_cut ? Band{items, items} : whole;
    const Extent paired = std::min(band.paired, band.low - 1) * step;
    if (output_ && paired > 0) scale_by(1, dense + step, paired);
    for (const auto& [first, count] :
         {std::pair{Extent{0}, band.low}, std::pair{band.size - band.high, band.high}}) {
      if (count == 0) continue;
      const Extent start = index + band.place_of(first) * stride;
      if (depth + 1 == levels_.size()) {
        move_row(user, start, row_stride_, count * step / parts_, dense + first * step);
        continue;
      }
      for (Extent i = 0; i < count; ++i)
        move(user, start + i * stride, items, dense + (first + i) * step, depth + 1);
    }
    if (output_) return;
    std::fill(dense + band.low * step, dense + (band.size - band.high) * step, T{0});
    if (paired > 0) scale_by(-1, dense + step, paired);
  }

 private:
  struct Level {
    Band band;
    Extent stride = 0;
    bool is_cut = false;
    /// In the copy, in real numbers.
    Extent step = 0;
  };

  static constexpr Extent piece = 256;

  int stored_parts() const { return storage_ == Storage::real ? 1 : 2; }

  void move_row(const core::Operand& user, Extent index, Extent stride, Extent count,
                T* dense) const {
    if (output_) apply(index, stride, count, dense);
    if (parts_ == 1) {
      copy({user.data, stored_, index, count, stride}, dense);
    } else if (storage_ == Storage::interleaved && stride == 1) {
      copy({user.data, stored_, 2 * index, 2 * count}, dense);
    } else {
      for (Extent done = 0; done < count; done += piece)
        move_parts(user, index + done * stride, stride, std::min(piece, count - done),
                   dense + 2 * done);
    }
    if (!output_) apply(index, stride, count, dense);
  }

  /// Complex numbers whose parts lie apart, or that have only a real one.
  void move_parts(const core::Operand& user, Extent index, Extent stride, Extent count,
                  T* dense) const {
    T re[piece];
    T im[piece];
    if (output_) {
#pragma omp simd
      for (Extent i = 0; i < count; ++i) {
        re[i] = dense[2 * i];
        im[i] = dense[2 * i + 1];
      }
    }
    if (storage_ == Storage::interleaved) {
      copy({user.data, stored_, 2 * index, count, 2 * stride}, re);
      copy({user.data, stored_, 2 * index + 1, count, 2 * stride}, im);
    } else {
      copy({user.data, stored_, index, count, stride}, re);
      storage_ == Storage::split ? copy({user.imaginary, stored_, index, count, stride}, im)
                                 : std::fill(im, im + count, T{0});
    }
    if (output_) return;
#pragma omp simd
    for (Extent i = 0; i < count; ++i) {
      dense[2 * i] = re[i];
      dense[2 * i + 1] = im[i];
    }
  }

  void copy(const StoredRun& run, T* values) const {
    output_ ? store_run(run, values) : load_run(run, values);
  }

  void apply(Extent index, Extent stride, Extent count, T* element) const {
    if (!callable_) return;
    const bool complex = storage_ != Storage::real;
    for (Extent i = 0; i < count; ++i, element += parts_) {
      const auto value = callable_({element[0], complex ? element[1] : 0}, index + i * stride);
      element[0] = static_cast<T>(value.real());
      if (complex) element[1] = static_cast<T>(value.imag());
    }
  }

  bool output_;
  Storage storage_;
  StoredType stored_;
  /// The real numbers in an element of the copy.
  int parts_;
  decltype(ElementOperator::callable) callable_;
  /// Slowest first.
  std::vector<Level> levels_;
  Extent row_stride_ = 0;
  Extent reals_ = 0;
};

/// How a geometry is cut into chunks.
struct Chunks {
  /// The geometry has at least one loop.
  Chunks(Geometry geometry, std::size_t most_bytes) : each(std::move(geometry)) {
    const auto room = static_cast<Extent>(most_bytes / 4);
    const Extent wanted = std::min<Extent>(caches().l2 / 8, room);
    Extent bytes = core::volume(each.axes) * core::volume(each.loops) *
                   static_cast<Extent>(core::real_bytes(each.precision)) *
                   (each.kind == Kind::c2c ? 2 : 1);
    // Lines that are neighbours in memory are taken together, to fill cache lines and vectors.
    const auto least = [&](const Dimension& loop) {
      return std::abs(loop.input_stride) == 1 || std::abs(loop.output_stride) == 1 ? 16 : 1;
    };
    while ((bytes /= each.loops.front().size) > wanted && each.loops.size() > 1) {
      outer.push_back(each.loops.front());
      each.loops.erase(each.loops.begin());
    }
    cut = each.loops.front();
    const Extent fit = std::max(wanted / bytes, std::min<Extent>(least(cut), room / bytes));
    each.loops.front().size = size =
        std::clamp<Extent>(fit >= 16 ? fit / 16 * 16 : fit, 1, cut.size);
  }

  Extent across() const { return core::ceil_div(cut.size, size); }
  Extent count() const { return core::volume(outer) * across(); }

  /// A chunk's items, and its offset on each side.
  Dimension locate(Extent number) const {
    const Extent first = number % across() * size;
    Dimension found{std::min(size, cut.size - first), first * cut.input_stride,
                    first * cut.output_stride};
    number /= across();
    for (auto loop = outer.rbegin(); loop != outer.rend(); number /= loop++->size) {
      found.input_stride += number % loop->size * loop->input_stride;
      found.output_stride += number % loop->size * loop->output_stride;
    }
    return found;
  }

  Geometry each;
  /// The loops that are taken a step at a time, and the one that is taken `size` at a time.
  std::vector<Dimension> outer;
  Dimension cut;
  Extent size = 1;
};

template <class T>
class OperatorProgram final : public core::Program {
 public:
  OperatorProgram(const core::Engine& engine, const Geometry& geometry, PlanOptions options)
      : chunks_(geometry, options.max_workspace_bytes),
        input_(chunks_.each, false, options.load),
        output_(chunks_.each, true, options.store),
        inner_at_(input_.bytes() + output_.bytes()),
        executor_(options.executor),
        team_{1, executor_.get()} {
    // The user's callables are called from one thread.
    if (!options.load && !options.store) {
      const auto fit = options.max_workspace_bytes / static_cast<std::size_t>(4 * inner_at_);
      team_ = team_for(geometry, most_threads(options), executor_.get());
      team_.threads = static_cast<int>(std::clamp<Extent>(
          std::min(static_cast<Extent>(fit), chunks_.count()), 1, team_.threads));
    }
    if (team_.threads > 1) options.threads = 1;
    options.load = options.store = {};
    options.may_overwrite_input = input_.is_copied();
    options.max_workspace_bytes /= static_cast<std::size_t>(team_.threads);
    options.max_workspace_bytes -=
        std::min(options.max_workspace_bytes, static_cast<std::size_t>(inner_at_));
    const auto plan = [&](Extent items) {
      Geometry inner = chunks_.each;
      inner.placement = core::Placement::out_of_place;
      inner.loops.front().size = items;
      if (items == 1) inner.loops.erase(inner.loops.begin());
      return engine.plan(inner, {options, {}});
    };
    whole_ = plan(chunks_.size);
    const Extent rest = chunks_.cut.size % chunks_.size;
    last_ = rest == 0 ? whole_ : plan(rest);
    const auto inner = std::max(whole_->workspace_bytes(), last_->workspace_bytes());
    scratch_bytes_ =
        inner_at_ + core::round_up(static_cast<Index>(inner), core::workspace_alignment);
  }

  core::Recipe recipe() const override {
    using core::Buffer;
    core::Recipe recipe = whole_->recipe();
    const auto chunks = static_cast<std::size_t>(chunks_.count());
    for (core::Trip& trip : recipe.trips) {
      for (Buffer* buffer : {&trip.source, &trip.target}) {
        if ((*buffer == Buffer::input ? input_ : output_).is_copied()) *buffer = Buffer::workspace;
      }
      trip.bytes_read *= chunks;
      trip.bytes_written *= chunks;
    }
    const auto copy = [&](Buffer from, Buffer to, const char* work, const StagedArray<T>& side) {
      const std::size_t bytes = chunks * static_cast<std::size_t>(side.bytes());
      return core::Trip{from, to, work, core::concat("in ", chunks, " chunks"), bytes, bytes};
    };
    if (input_.is_copied())
      recipe.trips.insert(recipe.trips.begin(),
                          copy(Buffer::input, Buffer::workspace, "load", input_));
    if (output_.is_copied())
      recipe.trips.push_back(copy(Buffer::workspace, Buffer::output, "store", output_));
    recipe.workspace_bytes = workspace_bytes();
    recipe.choice.clear();
    return recipe;
  }
  std::size_t workspace_bytes() const noexcept override {
    return static_cast<std::size_t>(team_.scratch_bytes(scratch_bytes_));
  }
  std::size_t table_bytes() const noexcept override {
    return whole_->table_bytes() + (last_ == whole_ ? 0 : last_->table_bytes());
  }
  bool overwrites_input() const noexcept override { return false; }

  void run(const core::Operand& input, const core::Operand& output, std::byte* workspace,
           Stream stream) const override {
    team_.share(chunks_.count(), workspace, scratch_bytes_,
                [&](Extent first, Extent end, Byte* own) {
                  T* loaded = reinterpret_cast<T*>(own);
                  T* transformed = reinterpret_cast<T*>(own + input_.bytes());
                  for (Extent number = first; number < end; ++number) {
                    const auto [items, from, to] = chunks_.locate(number);
                    input_.move(input, from, items, loaded);
                    (items == chunks_.size ? whole_ : last_)
                        ->run(input_.operand(input, from, loaded),
                              output_.operand(output, to, transformed), own + inner_at_, stream);
                    output_.move(output, to, items, transformed);
                  }
                });
  }

 private:
  Chunks chunks_;
  StagedArray<T> input_;
  StagedArray<T> output_;
  Index inner_at_;
  Index scratch_bytes_ = 0;
  /// Keeps alive what the team points to.
  std::shared_ptr<Executor> executor_;
  Team team_;
  /// For a whole chunk, and for the last of a loop.
  std::shared_ptr<const core::Program> whole_;
  std::shared_ptr<const core::Program> last_;
};

}  // namespace

std::shared_ptr<const core::Program> plan_with_operators(const core::Engine& engine,
                                                         const Geometry& geometry,
                                                         const PlanOptions& options) {
  Geometry looped = geometry;
  if (looped.loops.empty()) looped.loops.emplace_back();
  if (geometry.precision == Precision::f32) {
    return std::make_shared<OperatorProgram<float>>(engine, looped, options);
  }
  return std::make_shared<OperatorProgram<double>>(engine, looped, options);
}

}  // namespace wingbeat::cpu
