#include <wingbeat/problem.hpp>

#include "core/element.hpp"
#include "core/resolve.hpp"

namespace wingbeat {
namespace {

template <class Change>
Problem changed(Problem copy, Change change) {
  change(copy);
  return copy;
}

}  // namespace

Problem::Problem(Kind kind, Precision precision, std::vector<Extent> shape)
    : kind_(kind),
      precision_(precision),
      shape_(std::move(shape)),
      direction_(kind == Kind::c2r ? Direction::inverse : Direction::forward) {}

Problem Problem::batch(Extent count) const {
  return changed(*this, [&](Problem& copy) { copy.batch_ = count; });
}

Problem Problem::axes(std::vector<int> transformed) const {
  return changed(*this, [&](Problem& copy) { copy.axes_ = std::move(transformed); });
}

Problem Problem::real_kinds(std::vector<RealKind> kinds) const {
  return changed(*this, [&](Problem& copy) { copy.real_kinds_ = std::move(kinds); });
}

Problem Problem::orthogonalize(bool value) const {
  return changed(*this, [&](Problem& copy) { copy.orthogonalize_ = value; });
}

Problem Problem::stored_type(StoredType type) const {
  return input_stored_type(type).output_stored_type(type);
}

Problem Problem::input_stored_type(StoredType type) const {
  return changed(*this, [&](Problem& copy) { copy.input_.stored = type; });
}

Problem Problem::output_stored_type(StoredType type) const {
  return changed(*this, [&](Problem& copy) { copy.output_.stored = type; });
}

Problem Problem::direction(Direction value) const {
  return changed(*this, [&](Problem& copy) { copy.direction_ = value; });
}

Problem Problem::inverse() const { return direction(Direction::inverse); }

Problem Problem::norm(Norm value) const {
  return changed(*this, [&](Problem& copy) { copy.norm_ = value; });
}

Problem Problem::in_place(bool value) const {
  return changed(*this, [&](Problem& copy) { copy.in_place_ = value; });
}

Problem Problem::input_strides(std::vector<Extent> strides) const {
  return changed(*this, [&](Problem& copy) { copy.input_.strides = std::move(strides); });
}

Problem Problem::output_strides(std::vector<Extent> strides) const {
  return changed(*this, [&](Problem& copy) { copy.output_.strides = std::move(strides); });
}

Problem Problem::input_distance(Extent distance) const {
  return changed(*this, [&](Problem& copy) { copy.input_.distance = distance; });
}

Problem Problem::output_distance(Extent distance) const {
  return changed(*this, [&](Problem& copy) { copy.output_.distance = distance; });
}

Problem Problem::input_layout(ComplexLayout layout) const {
  return changed(*this, [&](Problem& copy) { copy.input_.layout = layout; });
}

Problem Problem::output_layout(ComplexLayout layout) const {
  return changed(*this, [&](Problem& copy) { copy.output_.layout = layout; });
}

Problem Problem::padded_from(std::vector<Extent> lengths) const {
  return changed(*this, [&](Problem& copy) { copy.padded_from_ = std::move(lengths); });
}

Problem Problem::modes(std::vector<Extent> counts) const {
  return changed(*this, [&](Problem& copy) { copy.modes_ = std::move(counts); });
}

Problem Problem::centered(bool value) const {
  return changed(*this, [&](Problem& copy) { copy.centered_ = value; });
}

Problem Problem::adjoint(bool value) const {
  return changed(*this, [&](Problem& copy) { copy.adjoint_ = value; });
}

Problem Problem::real_input(bool value) const {
  return changed(*this, [&](Problem& copy) { copy.real_input_ = value; });
}

ElementType Problem::input_type() const noexcept {
  const bool complex = kind_ == Kind::c2c ? !real_input_ : kind_ == Kind::c2r;
  return core::element_type(precision_, complex, input_.stored);
}

ElementType Problem::output_type() const noexcept {
  return core::element_type(precision_, kind_ == Kind::c2c || kind_ == Kind::r2c, output_.stored);
}

std::vector<int> Problem::axes() const { return core::Resolved(*this).axes; }
std::vector<Extent> Problem::input_shape() const { return core::Resolved(*this).input.shape; }
std::vector<Extent> Problem::output_shape() const { return core::Resolved(*this).output.shape; }
std::vector<Extent> Problem::input_strides() const { return core::Resolved(*this).input.strides; }
std::vector<Extent> Problem::output_strides() const { return core::Resolved(*this).output.strides; }
Extent Problem::input_distance() const { return core::Resolved(*this).input.distance; }
Extent Problem::output_distance() const { return core::Resolved(*this).output.distance; }
Extent Problem::input_size() const { return core::Resolved(*this).input.footprint.span; }
Extent Problem::output_size() const { return core::Resolved(*this).output.footprint.span; }

}  // namespace wingbeat
