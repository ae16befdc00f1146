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
    return can_be_plain_ && fits(input, input_) && fits(output, output_) &&
           ((from & (input_.real_bytes - 1)) | (to & (output_.real_bytes - 1))) == 0 &&
           (in_place_ ? from == to : (from + input_.bytes <= to || to + output_.bytes <= from));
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

  bool fits(const View& view, const ExpectedView& side) const noexcept {
    return view.type() == side.type && view.size() >= side.size && view.data() != nullptr &&
           view.imaginary_data() == nullptr && (view.is_writable() || !side.written) &&
           (view.space() == MemorySpace::host || !host_only_);
  }

  static core::Operand operand(const View& view, const ExpectedView& side) noexcept {
    const auto origin = [&](const void* array) {
      return static_cast<std::byte*>(const_cast<void*>(array)) + side.origin_bytes;
    };
    return {origin(view.data()), side.split ? origin(view.imaginary_data()) : nullptr};
  }

  Signature(const Problem& problem, const core::Resolved& resolved, Device device,
            bool overwrites_input);
  View side_in(const View& data, const ExpectedView& side) const;
  void check_side(const View& view, const ExpectedView& side) const;
  bool meet(const void* a, const ExpectedView& side_a, const void* b,
            const ExpectedView& side_b) const;

  ExpectedView input_;
  ExpectedView output_;
  bool in_place_;
  bool host_only_;
  bool can_be_plain_;
  Problem problem_;
  core::Lattice input_lattice_;
  core::Lattice output_lattice_;
};

}  // namespace wingbeat::plan
