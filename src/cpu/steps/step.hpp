#pragma once

#include <memory>
#include <string>
#include <vector>

#include <wingbeat/executor.hpp>
#include <wingbeat/types.hpp>

#include "core/factor.hpp"
#include "core/geometry.hpp"
#include "core/interrupt.hpp"
#include "core/recipe.hpp"
#include "cpu/kernels/table.hpp"
#include "cpu/machine.hpp"
#include "cpu/memory.hpp"
#include "cpu/shortcut.hpp"

namespace wingbeat::cpu {

/// The address of an element. Only split data has use for `im`.
struct Place {
  Place(Byte* data) : re(data), im(data) {}
  Place(Byte* real, Byte* imaginary) : re(real), im(imaginary) {}

  Place operator+(Index bytes) const { return {re + bytes, im + bytes}; }

  Byte* re;
  Byte* im;
};

using Trips = std::vector<core::Trip>;

/// A planned piece of work, which may be made of others. It is immutable.
class Step {
 public:
  Step() = default;
  Step(const Step&) = delete;
  Step& operator=(const Step&) = delete;
  virtual ~Step() = default;

  /// `scratch` is aligned to a cache line.
  virtual void run(Place in, Place out, Byte* scratch) const = 0;
  virtual Trips trips() const = 0;
  virtual Shortcut shortcut() const { return {}; }

  Index scratch_bytes() const noexcept { return scratch_bytes_; }
  Index table_bytes() const noexcept { return table_bytes_; }

 protected:
  /// A shortcut to `self->run_alone(in, out)`.
  template <class Self>
  static Shortcut shortcut_to(const Self* self) {
    return {[](const void* step, Byte* in, Byte* out) {
              static_cast<const Self*>(step)->run_alone(in, out);
            },
            self};
  }

  /// The way on from a shortcut that finds that it needs scratch after all.
  void run_on_stack(Byte* in, Byte* out) const;

  void set_bytes(Index scratch, Index tables) {
    scratch_bytes_ = core::round_up(scratch, cache_line);
    table_bytes_ = tables;
  }

 private:
  Index scratch_bytes_ = 0;
  Index table_bytes_ = 0;
};

using StepPointer = std::unique_ptr<const Step>;

/// The threads that share a step.
struct Team {
  int threads = 1;
  /// Null for the library's pool.
  Executor* executor = nullptr;
  /// All the work takes less time than waking a thread, and a share too little to pass part of it
  /// on.
  bool brief = false;

  using Call = void (*)(const void* context, Extent first, Extent last, Byte* scratch);

  /// Calls `body(first, last, scratch)` on ranges that cover [0, count). Each thread has `bytes`
  /// of scratch. The ranges vary from run to run, so no result may depend on them.
  template <class Body>
  void share(Extent count, Byte* scratch, Index bytes, const Body& body) const {
    if (threads == 1 && !needs_slices(count)) return body(Extent{0}, count, scratch);
    const auto call = [](const void* context, Extent first, Extent last, Byte* own) {
      (*static_cast<const Body*>(context))(first, last, own);
    };
    share_out(count, scratch, bytes, call, &body);
  }

  /// The other threads take small scratch from their stacks, where no step before has left it in
  /// another core's cache.
  Index scratch_bytes(Index each) const {
    return (each <= stack_bytes ? 1 : threads) * core::round_up(each, cache_line);
  }

  /// Whether a loop must be cut into ranges between which it can be interrupted.
  static bool needs_slices(Extent count) {
    return count > least_slice && core::may_be_interrupted();
  }

 private:
  static constexpr Extent least_slice = 32;

  void share_out(Extent count, Byte* scratch, Index bytes, Call call, const void* context) const;
};

/// What is computed along one axis.
struct Transform {
  Kind kind = Kind::c2c;
  /// The real length, for a real transform.
  Extent length = 1;
  int sign = -1;
  double scale = 1;
  bool in_place = false;

  /// Whether a tile of these lines holds real numbers in pairs, as complex lines of half the
  /// length.
  bool is_packed() const { return kind != Kind::c2c && length % 2 == 0; }
  Extent tile_length() const { return is_packed() ? length / 2 : length; }

  /// The elements of each side, and their bytes.
  Extent inputs() const { return kind == Kind::c2r ? core::half_spectrum(length) : length; }
  Extent outputs() const { return kind == Kind::r2c ? core::half_spectrum(length) : length; }
  Index input_bytes(const Kernels& kernels) const {
    return inputs() * kernels.complex_bytes / (kind == Kind::r2c ? 2 : 1);
  }
  Index output_bytes(const Kernels& kernels) const {
    return outputs() * kernels.complex_bytes / (kind == Kind::c2r ? 2 : 1);
  }
};

/// "r2c of 1920".
std::string name_of(const Transform& transform);

/// The single trip that does a transform `count` times.
core::Trip trip_of(const Transform& transform, const Kernels& kernels, Extent count,
                   std::string method);

/// Adds the trips of a step that ran from `source` to `target`.
void append(Trips& trips, const Trips& more, core::Buffer source, core::Buffer target);

/// Merges trips whose data stays in the second-level cache from the first to the last.
Trips fuse_in_cache(Trips trips);

}  // namespace wingbeat::cpu
