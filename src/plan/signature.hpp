#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <wingbeat/view.hpp>

#include "core/engine.hpp"
#include "core/resolve.hpp"

namespace wingbeat::plan {

inline std::uintptr_t address_of(const void* pointer) {
  return reinterpret_cast<std::uintptr_t>(pointer);
}

inline bool ranges_meet(const void* a, std::size_t a_bytes, const void* b, std::size_t b_bytes) {
  return a != nullptr && b != nullptr && a_bytes > 0 && b_bytes > 0 &&
         address_of(a) < address_of(b) + b_bytes && address_of(b) < address_of(a) + a_bytes;
}

/// What a plan asks of the views that it is given.
///
/// A short transform takes ten nanoseconds, so `is_plain` passes the usual call in a few
/// comparisons, and `check` decides the rest. Neither allocates unless it throws.
class Signature {
 public:
  Signature(const Problem& problem, Device device, bool overwrites_input);

  /// Whether the views are right beyond doubt: not split, and apart or at one address as a whole.
  bool is_plain(const View& input, const View& output) const noexcept {
    const std::uintptr_t from = address_of(input.data());
    const std::uintptr_t to = address_of(output.data());
    // A processor takes more of these operations in a cycle than it does branches.
    const std::uintptr_t wrong =
        misfit(input, input_) | misfit(output, output_) | ((from | to) & misaligned_);
    return wrong == 0 && input.size() >= input_.size && output.size() >= output_.size &&
           from != 0 && to != 0 && output.is_writable() && input.is_writable() >= input_.written &&
           to - from - least_distance_ < distances_;
  }

  /// Throws InvalidArgument, naming the cause, unless the plan can run on these views.
  void check(const View& input, const View& output) const;
  /// Likewise for a caller's workspace, with views that were found right.
  void check_workspace(std::span<std::byte> workspace, std::size_t needed, const View& input,
                       const View& output) const;

  /// Each side of an in-place problem, from one view that has the type of either.
  View input_in(const View& data) const { return side_in(data, input_); }
  View output_in(const View& data) const { return side_in(data, output_); }

  core::Operand input_operand(const View& view) const noexcept { return operand(view, input_); }
  core::Operand output_operand(const View& view) const noexcept { return operand(view, output_); }

 private:
  struct ExpectedView {
    ElementType type;
    bool split;
    bool written;
    /// The elements that the view must hold, their bytes in one array, and those before element 0.
    Extent size;
    std::size_t bytes;
    std::size_t origin_bytes;
    std::size_t real_bytes;
    const char* name;
  };

  /// Zero for a view that is not split, with the right type in the right memory.
  std::uintptr_t misfit(const View& view, const ExpectedView& side) const noexcept {
    return address_of(view.imaginary_data()) |
           ((static_cast<unsigned>(view.type()) ^ static_cast<unsigned>(side.type)) |
            (static_cast<unsigned>(view.space()) & barred_spaces_));
  }

  static core::Operand operand(const View& view, const ExpectedView& side) noexcept {
    const auto origin = [&](const void* array) {
      return static_cast<std::byte*>(const_cast<void*>(array)) + side.origin_bytes;
    };
    return {origin(view.data()), side.split ? origin(view.imaginary_data()) : nullptr};
  }

  View side_in(const View& data, const ExpectedView& side) const;
  void check_side(const View& view, const ExpectedView& side) const;
  bool meet(const void* a, const ExpectedView& side_a, const void* b,
            const ExpectedView& side_b) const;

  ExpectedView input_;
  ExpectedView output_;
  bool in_place_;
  unsigned barred_spaces_;
  /// The bits that neither address of a plain call has.
  std::uintptr_t misaligned_ = 0;
  /// The range of distances from a plain input to its output, modulo the size of the address space.
  std::uintptr_t least_distance_ = 0;
  std::uintptr_t distances_ = 0;
  Problem problem_;
  core::Lattice input_lattice_;
  core::Lattice output_lattice_;
};

}  // namespace wingbeat::plan
