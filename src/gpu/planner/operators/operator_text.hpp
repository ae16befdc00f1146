#pragma once

#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <wingbeat/types.hpp>

#include "core/geometry.hpp"
#include "core/text.hpp"
#include "gpu/kernels/operators/shapes.hpp"

namespace wingbeat::gpu {

/// Names one of the operators in gpu/kernels/operators, for a kernel's text.
struct OperatorText {
  std::string type;
  /// The includes and definitions that the type needs.
  std::string preamble;
  /// What it does, for `explain`.
  std::string description;
  /// No array of the geometry's own layout and type lies behind it, for trips to use meanwhile.
  bool is_virtual = true;
  /// The same operator for a general kernel, unless it has a user's expression.
  std::optional<GeneralOperator> general = {};
  /// The part of the array that it stands for which is in memory.
  double held = 1;
};

/// A side with no operator is a plain array.
struct Operators {
  std::optional<OperatorText> load = {};
  std::optional<OperatorText> store = {};
};

/// As a trip's side holds it.
inline std::shared_ptr<const OperatorText> shared(const std::optional<OperatorText>& op) {
  return op ? std::make_shared<const OperatorText>(*op) : nullptr;
}

/// An array of gpu/kernels/operators/array.hpp. A `step` is the type of a user's expression.
OperatorText array_operator(Precision precision, core::Storage storage,
                            StoredType stored = StoredType::native, const std::string& step = {});

/// The operator `op`, which reaches memory through `array`.
OperatorText operator_over(const OperatorText& array, GeneralOperator op, std::string description);

/// Shapes as their initialisers.
std::string shape_text(const SegmentShape& shape);
std::string shape_text(const BinShape& shape);
std::string shape_text(const RowShape& shape);

/// What operators stand for: dense transforms along the middle axis of [outer][length][inner].
/// `pitch`, if it is not 0, is the room that the spectrum's axis takes.
core::Geometry dense_geometry(Kind kind, int sign, Precision precision, Extent outer, Extent length,
                              Extent inner, Extent pitch = 0);

inline const char* real_name(Precision precision) {
  return precision == Precision::f32 ? "float" : "double";
}

inline std::string include_line(const char* header) {
  return core::concat("#include \"gpu/kernels/", header, "\"\n");
}

/// "1, true, float": numbers and names, as the arguments of a template or the members of a struct.
template <class... Values>
std::string listed(const Values&... values) {
  const auto print = []<class Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, bool>) {
      return std::string(value ? "true" : "false");
    } else {
      return core::concat(value);
    }
  };
  return core::join(std::vector<std::string>{print(values)...}, ", ");
}

/// Whether an operator needs 64 bits to count so many elements, and twice any index of theirs.
constexpr bool is_wide(Extent elements) { return elements >= Extent{1} << 30; }

}  // namespace wingbeat::gpu
