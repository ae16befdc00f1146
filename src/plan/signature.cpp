#include "plan/signature.hpp"

#include <algorithm>

#include "core/element.hpp"
#include "core/text.hpp"

namespace wingbeat::plan {
namespace {

using core::concat;
using core::refuse;

static_assert(static_cast<unsigned>(MemorySpace::host) == 0);

}  // namespace

Signature::Signature(const Problem& problem, Device device, bool overwrites_input)
    : in_place_(problem.is_in_place()),
      barred_spaces_(device.type() == Device::Type::cpu ? ~0U : 0),
      problem_(problem) {
  const core::Resolved resolved(problem);
  const auto describe = [&](const core::ResolvedSide& array, ElementType type, bool written,
                            const char* name) {
    const auto real_bytes =
        static_cast<std::size_t>(core::bytes_of(type) / (core::is_complex(type) ? 2 : 1));
    const std::size_t element_bytes = real_bytes * static_cast<std::size_t>(array.width());
    return ExpectedView{
        .type = type,
        .split = array.storage == core::Storage::split,
        .written = written,
        .size = array.footprint.span,
        .bytes = static_cast<std::size_t>(array.footprint.span) * element_bytes,
        .origin_bytes = static_cast<std::size_t>(array.footprint.origin) * element_bytes,
        .real_bytes = real_bytes,
        .name = name};
  };
  input_ = describe(resolved.input, problem.input_type(), overwrites_input && !in_place_, "input");
  output_ = describe(resolved.output, problem.output_type(), true, "output");
  if (resolved.empty) return;
  misaligned_ = std::max(input_.real_bytes, output_.real_bytes) - 1;
  least_distance_ = in_place_ ? 0 : input_.bytes;
  if (!input_.split && !output_.split)
    distances_ = in_place_ ? 1 : 1 - input_.bytes - output_.bytes;
  input_lattice_ = resolved.input.lattice();
  output_lattice_ = resolved.output.lattice();
}

void Signature::check_side(const View& view, const ExpectedView& side) const {
  const auto refuse_view = [&](const auto&... cause) {
    refuse(problem_, concat("the ", side.name, " view ", cause...));
  };
  if (view.type() != side.type) {
    refuse_view("holds ", core::name_of(view.type()), ", and the problem needs ",
                core::name_of(side.type));
  }
  if (view.size() < side.size) {
    refuse_view("is too short: it holds ", view.size(), " elements, and the problem needs ",
                side.size);
  }
  if (side.size == 0) return;
  if (view.data() == nullptr) refuse_view("is a null pointer");
  if (side.split != (view.imaginary_data() != nullptr)) {
    refuse_view(side.split ? "is interleaved, and the problem's is split; use View::split"
                           : "is split, and the problem's is not; set the problem's layout");
  }
  if (side.written && !view.is_writable()) {
    refuse_view(&side == &output_
                    ? "is const; pass memory that can be written"
                    : "is const, and this plan writes to it; plan without may_overwrite_input");
  }
  if (barred_spaces_ != 0 && view.space() != MemorySpace::host) {
    refuse_view("is in device memory, and the plan is for the CPU; plan for that device");
  }
  if ((address_of(view.data()) | address_of(view.imaginary_data())) % side.real_bytes != 0) {
    refuse_view("is not aligned; its address must be a multiple of ", side.real_bytes);
  }
}

/// Arrays whose ranges meet may still share no element, as two columns of one matrix do.
bool Signature::meet(const void* a, const ExpectedView& side_a, const void* b,
                     const ExpectedView& side_b) const {
  if (!ranges_meet(a, side_a.bytes, b, side_b.bytes)) return false;
  if (side_a.real_bytes != side_b.real_bytes) return true;
  const auto lattice = [&](const ExpectedView& side) -> const core::Lattice& {
    return &side == &input_ ? input_lattice_ : output_lattice_;
  };
  const Extent offset =
      static_cast<Extent>(address_of(b) - address_of(a)) / static_cast<Extent>(side_a.real_bytes);
  return lattice(side_a).overlap(lattice(side_b), offset) != core::Overlap::no;
}

void Signature::check(const View& input, const View& output) const {
  check_side(input, input_);
  check_side(output, output_);
  if (output_.size == 0) return;

  if (meet(output.data(), output_, output.imaginary_data(), output_) ||
      (input_.written && meet(input.data(), input_, input.imaginary_data(), input_))) {
    refuse(problem_, "the real and imaginary arrays of a view that is written overlap");
  }
  if (in_place_) {
    const bool both_split = input_.split && output_.split;
    if (input.data() != output.data() || input.space() != output.space() ||
        (both_split && input.imaginary_data() != output.imaginary_data())) {
      refuse(problem_,
             "the problem is in place, and its views start at different addresses; pass one "
             "view, or plan out of place");
    }
    return;
  }
  for (const void* from : {input.data(), input.imaginary_data()}) {
    for (const void* to : {output.data(), output.imaginary_data()}) {
      if (!meet(from, input_, to, output_)) continue;
      refuse(problem_, "the input and the output overlap; keep them apart, or plan in place");
    }
  }
}

void Signature::check_workspace(std::span<std::byte> workspace, std::size_t needed,
                                const View& input, const View& output) const {
  if (workspace.size() < needed) {
    refuse(problem_, concat("the workspace holds ", workspace.size(), " bytes, and the plan needs ",
                            needed, "; give that many, or none"));
  }
  if (workspace.data() == nullptr) refuse(problem_, "the workspace is a null pointer");
  const auto check_apart = [&](const View& view, const ExpectedView& side) {
    if (ranges_meet(workspace.data(), needed, view.data(), side.bytes) ||
        ranges_meet(workspace.data(), needed, view.imaginary_data(), side.bytes)) {
      refuse(problem_, concat("the workspace overlaps the ", side.name, "; keep them apart"));
    }
  };
  check_apart(input, input_);
  check_apart(output, output_);
}

View Signature::side_in(const View& data, const ExpectedView& side) const {
  if (!in_place_) {
    refuse(problem_, "the problem is out of place; pass an input and an output, or plan in place");
  }
  const bool data_is_split = data.imaginary_data() != nullptr;
  const bool fits_a_side = (data.type() == input_.type && data_is_split == input_.split) ||
                           (data.type() == output_.type && data_is_split == output_.split);
  // What cannot be converted is left for `check` to refuse.
  if (!fits_a_side || side.split) return data;

  Extent size = std::clamp<Extent>(data.size(), 0, 2 * core::max_elements);
  if (core::is_complex(data.type()) && !data_is_split) size *= 2;
  if (core::is_complex(side.type)) size /= 2;
  if (!data.is_writable()) return {data.data(), side.type, size, data.space()};
  return {const_cast<void*>(data.data()), side.type, size, data.space()};
}

}  // namespace wingbeat::plan
