#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <wingbeat/types.hpp>

namespace wingbeat {

namespace core {
struct Resolved;
}

/// The types in which a transform is computed.
template <class T>
concept Real = std::same_as<T, float> || std::same_as<T, double>;

/// What to compute: a batch of arrays, the axes to transform, and where the elements lie.
///
/// A problem is a value, and each setter returns a changed copy. Its fields may be set in any
/// order, so it is checked as a whole when it is planned or measured.
class WINGBEAT_API Problem {
 public:
  /// `shape` is that of one array of the batch, slowest axis first. For r2c and c2r it is the
  /// shape of the real array.
  Problem(Kind kind, Precision precision, std::vector<Extent> shape);

  template <Real T>
  static Problem c2c(std::vector<Extent> shape) {
    return {Kind::c2c, precision_of<T>, std::move(shape)};
  }
  template <Real T>
  static Problem r2c(std::vector<Extent> shape) {
    return {Kind::r2c, precision_of<T>, std::move(shape)};
  }
  template <Real T>
  static Problem c2r(std::vector<Extent> shape) {
    return {Kind::c2r, precision_of<T>, std::move(shape)};
  }
  /// `kinds` is as for `real_kinds`.
  template <Real T>
  static Problem r2r(std::vector<Extent> shape, std::vector<RealKind> kinds) {
    return Problem(Kind::r2r, precision_of<T>, std::move(shape)).real_kinds(std::move(kinds));
  }

  /// Reads the one-line spelling `KIND:PRECISION:SHAPE`, as in `r2c:f32:1080x1920:b64`. Further
  /// fields, in any order: `bCOUNT`, `axes=0,1`, `forward`, `inverse`, `norm=ortho`, `inplace`,
  /// `istrides=1,3`, `ostrides=1,3`, `idist=N`, `odist=N`, `isplit`, `osplit`, `stored=f16`,
  /// `istored=bf16`, `ostored=bf16`, `orthogonalize=0`, `from=100,50`, `modes=16,16`, `centered`,
  /// `ireal`. An r2r problem has its real kinds for KIND: `dct2,dst1:f32:8x8`.
  static Problem parse(std::string_view spelling);
  /// The spelling that `parse` reads, without the fields that were left at their default.
  std::string to_string() const;

  /// The number of arrays. The default is 1; with 0 the transform does nothing.
  [[nodiscard]] Problem batch(Extent count) const;
  /// The axes to transform, by default all. Negative ones count from the end. r2c and c2r
  /// halve the last one listed; any other transform of none is a copy.
  [[nodiscard]] Problem axes(std::vector<int> transformed) const;
  /// For r2r: one kind for all the transformed axes, or one for each in the order of `axes`.
  [[nodiscard]] Problem real_kinds(std::vector<RealKind> kinds) const;
  /// SciPy's option of this name, which weights the ends of a DCT or DST so that its matrix is
  /// orthogonal. By default it is set for the `ortho` norm alone.
  [[nodiscard]] Problem orthogonalize(bool value) const;
  /// The type of both sides in memory.
  [[nodiscard]] Problem stored_type(StoredType type) const;
  /// The type of one side. The two may differ out of place.
  [[nodiscard]] Problem input_stored_type(StoredType type) const;
  [[nodiscard]] Problem output_stored_type(StoredType type) const;
  /// The default is `inverse` for c2r and `forward` otherwise. A forward c2r is NumPy's `hfft`, and
  /// an inverse r2r undoes the forward one, as SciPy's `idct` does.
  [[nodiscard]] Problem direction(Direction value) const;
  /// Short for `direction(Direction::inverse)`.
  [[nodiscard]] Problem inverse() const;
  [[nodiscard]] Problem norm(Norm value) const;
  /// The output replaces the input. Without strides of its own, the real side of an r2c or c2r
  /// has its halved axis padded to 2 (n / 2 + 1) elements.
  [[nodiscard]] Problem in_place(bool value = true) const;
  /// One stride for each axis, in elements of that side. The default is row-major with no gaps.
  /// Strides may be negative, and zero on the input.
  [[nodiscard]] Problem input_strides(std::vector<Extent> strides) const;
  [[nodiscard]] Problem output_strides(std::vector<Extent> strides) const;
  /// The step from one array of the batch to the next. By default each follows the last.
  [[nodiscard]] Problem input_distance(Extent distance) const;
  [[nodiscard]] Problem output_distance(Extent distance) const;
  /// The layout of a complex side. The default is `interleaved`.
  [[nodiscard]] Problem input_layout(ComplexLayout layout) const;
  [[nodiscard]] Problem output_layout(ComplexLayout layout) const;

  // These five are for Fourier transforms out of place. A list has a number for each of `axes`.

  /// Zero padding: the input holds only this many elements, and those after them count as zeros.
  [[nodiscard]] Problem padded_from(std::vector<Extent> lengths) const;
  /// The spectrum holds only the frequencies 0 to m - 1 and then -m to -1, or on a halved axis 0 to
  /// m - 1. It is the output of an r2c or a forward c2c; as the input of the others, the rest of
  /// it counts as zeros.
  [[nodiscard]] Problem modes(std::vector<Extent> counts) const;
  /// For c2c: both sides have their origin in the middle, as in `fftshift(fft(ifftshift(x)))`.
  [[nodiscard]] Problem centered(bool value = true) const;
  /// For c2c: the input is real, and the output is its whole spectrum.
  [[nodiscard]] Problem real_input(bool value = true) const;
  /// Makes an r2c the adjoint of a c2r, or a c2r that of an r2c, as a gradient needs. A bin that
  /// stands for a conjugate pair is then doubled on output, or halved on input.
  [[nodiscard]] Problem adjoint(bool value = true) const;

  Kind kind() const noexcept { return kind_; }
  Precision precision() const noexcept { return precision_; }
  const std::vector<Extent>& shape() const noexcept { return shape_; }
  Extent batch() const noexcept { return batch_; }
  Direction direction() const noexcept { return direction_; }
  Norm norm() const noexcept { return norm_; }
  /// `native` only if both sides are, and else the input's unless that is.
  StoredType stored_type() const noexcept {
    return input_.stored != StoredType::native ? input_.stored : output_.stored;
  }
  StoredType input_stored_type() const noexcept { return input_.stored; }
  StoredType output_stored_type() const noexcept { return output_.stored; }
  /// As they were given.
  const std::vector<RealKind>& real_kinds() const noexcept { return real_kinds_; }
  bool is_orthogonalized() const noexcept { return orthogonalize_.value_or(norm_ == Norm::ortho); }
  bool is_in_place() const noexcept { return in_place_; }
  ComplexLayout input_layout() const noexcept { return input_.layout; }
  ComplexLayout output_layout() const noexcept { return output_.layout; }
  /// These two are empty unless they were set.
  const std::vector<Extent>& padded_from() const noexcept { return padded_from_; }
  const std::vector<Extent>& modes() const noexcept { return modes_; }
  bool is_centered() const noexcept { return centered_; }
  bool has_real_input() const noexcept { return real_input_; }
  bool is_adjoint() const noexcept { return adjoint_; }
  ElementType input_type() const noexcept;
  ElementType output_type() const noexcept;

  // These resolve the defaults, and throw InvalidArgument where the problem is not sound.

  /// The transformed axes as listed, each from 0.
  std::vector<int> axes() const;
  std::vector<Extent> input_shape() const;
  std::vector<Extent> output_shape() const;
  std::vector<Extent> input_strides() const;
  std::vector<Extent> output_strides() const;
  Extent input_distance() const;
  Extent output_distance() const;
  /// The elements that a view must hold: from the lowest address that is used to the highest.
  Extent input_size() const;
  Extent output_size() const;

  bool operator==(const Problem&) const = default;

 private:
  friend struct core::Resolved;

  template <Real T>
  static constexpr Precision precision_of =
      std::same_as<T, float> ? Precision::f32 : Precision::f64;

  struct Side {
    std::optional<std::vector<Extent>> strides;
    std::optional<Extent> distance;
    ComplexLayout layout = ComplexLayout::interleaved;
    StoredType stored = StoredType::native;

    bool operator==(const Side&) const = default;
  };

  Kind kind_;
  Precision precision_;
  std::vector<Extent> shape_;
  std::optional<std::vector<int>> axes_;
  Extent batch_ = 1;
  Direction direction_;
  Norm norm_ = Norm::backward;
  bool in_place_ = false;
  std::vector<RealKind> real_kinds_;
  std::optional<bool> orthogonalize_;
  Side input_;
  Side output_;
  std::vector<Extent> padded_from_;
  std::vector<Extent> modes_;
  bool centered_ = false;
  bool real_input_ = false;
  bool adjoint_ = false;
};

}  // namespace wingbeat
