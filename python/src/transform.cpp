// Transforms of arrays, with plans from the cache.

#include "transform.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>

#include <wingbeat/error.hpp>

#include "core/element.hpp"
#include "fields.hpp"
#include "interrupt.hpp"
#include "mirror.hpp"
#include "options.hpp"
#include "plan/cache.hpp"

namespace wingbeat::python {
namespace {

using core::is_complex;
using core::precision_of;

StoredType stored_type_of(ElementType type) {
  if (type == ElementType::float16 || type == ElementType::complex32) return StoredType::f16;
  return type == ElementType::bfloat16 ? StoredType::bf16 : StoredType::native;
}

Kind kind_of(std::string_view word) {
  if (word == "c2c") return Kind::c2c;
  if (word == "r2c") return Kind::r2c;
  return word == "c2r" ? Kind::c2r : Kind::r2r;
}

/// The problem of `settings`, as this kind.
Problem problem_of(Kind kind, nb::handle settings, std::vector<Extent> shape,
                   const std::vector<Extent>& padded_from, ElementType input_type,
                   ElementType output_type) {
  auto axes = field<std::vector<int>>(settings, "axes");
  for (int& axis : axes) axis += static_cast<int>(shape.size());
  // Their order matters only to which one is halved, and one transform should have one plan.
  const auto word = field<std::string>(settings, "kind");
  const bool last_is_halved = word == "r2c" || word == "c2r";
  std::vector<std::size_t> order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end() - (last_is_halved && !order.empty() ? 1 : 0),
            [&](std::size_t a, std::size_t b) { return axes[a] < axes[b]; });
  const auto in_order = [&]<class T>(const std::vector<T>& listed) {
    std::vector<T> sorted(listed.size());
    for (std::size_t i = 0; i < listed.size(); ++i) sorted[i] = listed[order.at(i)];
    return sorted;
  };

  if (kind == Kind::r2r && is_complex(input_type)) shape.push_back(2);
  const bool inverse = field<bool>(settings, "inverse");
  Problem problem = Problem(kind, precision_of(input_type), std::move(shape))
                        .direction(inverse ? Direction::inverse : Direction::forward)
                        .norm(norm_of(field<std::string>(settings, "norm")))
                        .padded_from(in_order(padded_from))
                        .modes(in_order(field<std::vector<Extent>>(settings, "modes")))
                        .centered(field<bool>(settings, "centered"))
                        .adjoint(field<bool>(settings, "adjoint"))
                        .real_input(kind == Kind::c2c && !is_complex(input_type))
                        .input_stored_type(stored_type_of(input_type))
                        .output_stored_type(stored_type_of(output_type));
  axes = in_order(axes);
  if (axes.size() < problem.shape().size() || !std::ranges::is_sorted(axes)) {
    problem = problem.axes(axes);
  }
  if (kind != Kind::r2r) return problem;
  return problem.orthogonalize(field<bool>(settings, "orthogonalize"))
      .real_kinds({real_kind_of(word)});
}

Strided rows_of(nb::handle spec) {
  return Strided::rows(element_type_named(field<std::string>(spec, "dtype")),
                       field<std::vector<Extent>>(spec, "shape"));
}

/// Sees complex elements as real ones, with a last axis for their two parts.
void view_as_real(Strided& array) {
  array.type = array.type == ElementType::complex64 ? ElementType::float32 : ElementType::float64;
  for (Extent& stride : array.strides) stride *= 2;
  array.shape.push_back(2);
  array.strides.push_back(1);
}

template <bool may_overwrite_input>
void run_on_arrays(const Transform& transform, std::uintptr_t stream, nb::handle output,
                   nb::handle input) {
  BorrowedArray from(input);
  BorrowedArray to(output);
  run_without_gil(transform.is_long(), [&] {
    transform.run(from, to, stream_of(stream), nullptr, may_overwrite_input);
  });
}

/// For row-major arrays, at these addresses on a device of DLPack's.
void run_at(const Transform& transform, int device_type, int device_index, std::uintptr_t stream,
            std::uintptr_t output, std::uintptr_t input) {
  run_without_gil(transform.is_long(), [&] {
    transform.run_at(device_of(device_type, device_index), stream_of(stream),
                     reinterpret_cast<void*>(output), reinterpret_cast<void*>(input));
  });
}

}  // namespace

Transform::Transform(nb::handle settings, std::vector<Extent> shape,
                     const std::vector<Extent>& padded_from, nb::handle input, nb::handle output)
    : input_(rows_of(input)),
      output_(rows_of(output)),
      problem_(problem_of(kind_of(field<std::string>(settings, "kind")), settings, std::move(shape),
                          padded_from, input_.type, output_.type)),
      options_{.effort = effort_of(field<std::string>(settings, "effort")),
               .threads = field<int>(settings, "threads")},
      is_long_(std::max(input_.size(), output_.size()) >= interruptible_points ||
               options_.effort == Effort::measure) {
  output_.writable = true;
  if (problem_.has_real_input() && problem_.modes().empty() && !problem_.is_centered()) {
    half_ =
        problem_of(Kind::r2c, settings, problem_.shape(), padded_from, input_.type, output_.type);
  }
}

void Transform::run(Strided& input, Strided& output, Stream stream, const Plan* held,
                    bool may_overwrite_input) const {
  if (!output.writable) {
    throw InvalidArgument("the output is read-only or unaligned; pass an ordinary array");
  }
  if (problem_.kind() == Kind::r2r && is_complex(input.type)) {
    view_as_real(input);
    view_as_real(output);
  }
  const bool mirrors = half_ && input.device == Device::cpu();
  // Each setter copies the problem, which takes as long as a short transform.
  const Problem* problem = mirrors ? &*half_ : &problem_;
  std::optional<Problem> changed;
  const auto change = [&](Problem next) { problem = &changed.emplace(std::move(next)); };
  if (input.data == output.data && input.type == output.type) change(problem->in_place());
  if (!input.is_contiguous()) change(problem->input_strides(input.strides));
  if (!output.is_contiguous() || mirrors) change(problem->output_strides(output.strides));

  const PlanOptions options{.device = held != nullptr ? held->device() : input.device,
                            .effort = options_.effort,
                            .threads = options_.threads,
                            .may_overwrite_input = may_overwrite_input};
  const Plan plan = held != nullptr && held->problem() == *problem
                        ? *held
                        : bridge::checked_plan(*problem, options);
  plan.execute(input.view(), output.view(), {.stream = stream});
  if (mirrors) mirror(output, half_->axes());
}

void Transform::run_at(Device device, Stream stream, void* output, void* input) const {
  const bool on_host = device == Device::cpu();
  if (problem_.kind() != Kind::r2r && !(half_ && on_host)) {
    // The problem stands as it is, so the descriptions of the arrays need no copies.
    PlanOptions options = options_;
    options.device = device;
    const MemorySpace space = on_host ? MemorySpace::host : MemorySpace::device;
    return bridge::checked_plan(problem_, options)
        .execute({static_cast<const void*>(input), input_.type, input_.size(), space},
                 {output, output_.type, output_.size(), space}, {.stream = stream});
  }
  Strided from = input_;
  Strided to = output_;
  from.data = static_cast<std::byte*>(input);
  to.data = static_cast<std::byte*>(output);
  from.device = to.device = device;
  run(from, to, stream);
}

void bind_transform(nb::module_& module) {
  using Lengths = std::vector<Extent>;
  nb::class_<Transform>(module, "Transform")
      .def(nb::init<nb::handle, Lengths, const Lengths&, nb::handle, nb::handle>())
      .def("__call__", run_on_arrays<false>);
  module.def("run_at", run_at);
  module.def("run_over_input", run_on_arrays<true>);
}

}  // namespace wingbeat::python
