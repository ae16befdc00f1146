// The one-line spelling of a problem. Wisdom files hold it, so a field's name never changes.

#include <algorithm>
#include <array>

#include <wingbeat/error.hpp>
#include <wingbeat/problem.hpp>

#include "core/real_scheme.hpp"
#include "core/text.hpp"

namespace wingbeat {
namespace {

using core::concat;
using core::join;
using core::quote;
using core::real_kind_names;

// In the order of their enumerations.
constexpr std::array<std::string_view, 4> kind_names{"c2c", "r2c", "c2r", "r2r"};
constexpr std::array<std::string_view, 3> stored_names{"native", "f16", "bf16"};
constexpr std::array<std::string_view, 2> switch_names{"0", "1"};
constexpr std::array<std::string_view, 2> precision_names{"f32", "f64"};
constexpr std::array<std::string_view, 2> direction_names{"forward", "inverse"};
constexpr std::array<std::string_view, 3> norm_names{"backward", "ortho", "forward"};

template <class Enum, std::size_t Count>
std::string_view name_of(Enum value, const std::array<std::string_view, Count>& names) {
  const auto index = static_cast<std::size_t>(value);
  return index < Count ? names[index] : "?";
}

template <class Enum, std::size_t Count>
Enum read_name(std::string_view text, const std::array<std::string_view, Count>& names,
               const char* what) {
  const auto found = std::find(names.begin(), names.end(), text);
  if (found != names.end()) return static_cast<Enum>(found - names.begin());
  throw InvalidArgument(concat(quote(text), " is not a ", what, "; use one of ",
                               join(std::vector(names.begin(), names.end()), ", ")));
}

template <class Integer>
Integer read_number(std::string_view text, std::string_view what) {
  if (const auto number = core::parse_integer<Integer>(text)) return *number;
  throw InvalidArgument(concat(quote(text), " in ", what, " is not a whole number that fits ",
                               8 * sizeof(Integer), " bits"));
}

template <class Integer>
std::vector<Integer> read_list(std::string_view text, char separator, std::string_view what) {
  std::vector<Integer> numbers;
  if (text.empty()) return numbers;
  for (const std::string_view piece : core::split(text, separator)) {
    numbers.push_back(read_number<Integer>(piece, what));
  }
  return numbers;
}

/// An optional field. Two with one name may not both be given.
struct Field {
  std::string_view name;
  std::string_view value;
};

[[noreturn]] void refuse_field(std::string_view text) {
  throw InvalidArgument(concat(
      quote(text),
      " is not a field; use bCOUNT, axes=, forward, inverse, norm=, "
      "inplace, istrides=, ostrides=, idist=, odist=, isplit, osplit, "
      "stored=, istored=, ostored=, orthogonalize=, from=, modes=, centered, ireal or adjoint"));
}

Field read_field(std::string_view text) {
  if (const std::size_t equals = text.find('='); equals != std::string_view::npos) {
    return {text.substr(0, equals + 1), text.substr(equals + 1)};
  }
  if (text == "forward" || text == "inverse") return {"the direction", text};
  for (const std::string_view flag :
       {"inplace", "isplit", "osplit", "centered", "ireal", "adjoint"}) {
    if (text == flag) return {text, {}};
  }
  if (text.starts_with('b') && text.find_first_of("-0123456789") == 1) {
    return {"the batch", text.substr(1)};
  }
  refuse_field(text);
}

Problem with_field(const Problem& problem, const Field& field) {
  const auto& [name, value] = field;
  if (name == "the batch") return problem.batch(read_number<Extent>(value, name));
  if (name == "the direction") {
    return problem.direction(read_name<Direction>(value, direction_names, "direction"));
  }
  if (name == "axes=") return problem.axes(read_list<int>(value, ',', name));
  if (name == "norm=") return problem.norm(read_name<Norm>(value, norm_names, "norm"));
  if (name == "inplace") return problem.in_place();
  if (name == "istrides=") return problem.input_strides(read_list<Extent>(value, ',', name));
  if (name == "ostrides=") return problem.output_strides(read_list<Extent>(value, ',', name));
  if (name == "idist=") return problem.input_distance(read_number<Extent>(value, name));
  if (name == "odist=") return problem.output_distance(read_number<Extent>(value, name));
  if (name == "isplit") return problem.input_layout(ComplexLayout::split);
  if (name == "osplit") return problem.output_layout(ComplexLayout::split);
  const auto stored = [&] {
    return read_name<StoredType>(field.value, stored_names, "stored type");
  };
  if (name == "stored=") return problem.stored_type(stored());
  if (name == "istored=") return problem.input_stored_type(stored());
  if (name == "ostored=") return problem.output_stored_type(stored());
  if (name == "orthogonalize=") {
    return problem.orthogonalize(read_name<bool>(value, switch_names, "truth value"));
  }
  if (name == "from=") return problem.padded_from(read_list<Extent>(value, ',', name));
  if (name == "modes=") return problem.modes(read_list<Extent>(value, ',', name));
  if (name == "centered") return problem.centered();
  if (name == "ireal") return problem.real_input();
  if (name == "adjoint") return problem.adjoint();
  refuse_field(name);
}

/// Nothing for the name of a `Kind`.
std::vector<RealKind> read_real_kinds(std::string_view text) {
  std::vector<RealKind> kinds;
  if (std::ranges::find(kind_names, text) != kind_names.end()) return kinds;
  for (const std::string_view name : core::split(text, ',')) {
    if (std::ranges::find(real_kind_names, name) == real_kind_names.end()) {
      throw InvalidArgument(concat(quote(text),
                                   " is not a kind; use one of c2c, r2c, c2r, or a list of dct1 to "
                                   "dct4, dst1 to dst4, r2hc, hc2r and hartley"));
    }
    kinds.push_back(read_name<RealKind>(name, real_kind_names, "kind"));
  }
  return kinds;
}

Problem read_problem(std::string_view spelling) {
  const std::vector<std::string_view> pieces = core::split(spelling, ':');
  if (pieces.size() < 3 || pieces[2].empty()) {
    throw InvalidArgument("write KIND:PRECISION:SHAPE, as in r2c:f32:1080x1920");
  }
  const std::vector<RealKind> real_kinds = read_real_kinds(pieces[0]);
  const auto kind = real_kinds.empty() ? read_name<Kind>(pieces[0], kind_names, "kind") : Kind::r2r;
  const auto precision = read_name<Precision>(pieces[1], precision_names, "precision");
  Problem problem(kind, precision, read_list<Extent>(pieces[2], 'x', "the shape"));
  if (!real_kinds.empty()) problem = problem.real_kinds(real_kinds);

  std::vector<std::string_view> seen;
  for (std::size_t i = 3; i < pieces.size(); ++i) {
    const Field field = read_field(pieces[i]);
    problem = with_field(problem, field);
    if (std::find(seen.begin(), seen.end(), field.name) != seen.end()) {
      throw InvalidArgument(concat(field.name, " is given twice; keep one"));
    }
    seen.push_back(field.name);
  }
  return problem;
}

}  // namespace

Problem Problem::parse(std::string_view spelling) {
  try {
    return read_problem(spelling);
  } catch (const InvalidArgument& cause) {
    throw InvalidArgument(concat("cannot read the problem ", quote(spelling), ": ", cause.what()));
  }
}

std::string Problem::to_string() const {
  std::vector<std::string_view> kinds{name_of(kind_, kind_names)};
  if (kind_ == Kind::r2r && !real_kinds_.empty()) {
    kinds.clear();
    for (const RealKind kind : real_kinds_) kinds.push_back(name_of(kind, real_kind_names));
  }
  std::string text =
      concat(join(kinds, ","), ":", name_of(precision_, precision_names), ":", join(shape_, "x"));
  if (batch_ != 1) text += concat(":b", batch_);
  if (axes_) text += concat(":axes=", join(*axes_, ","));
  if (direction_ != (kind_ == Kind::c2r ? Direction::inverse : Direction::forward)) {
    text += concat(":", name_of(direction_, direction_names));
  }
  if (norm_ != Norm::backward) text += concat(":norm=", name_of(norm_, norm_names));
  if (in_place_) text += ":inplace";
  if (input_.strides) text += concat(":istrides=", join(*input_.strides, ","));
  if (output_.strides) text += concat(":ostrides=", join(*output_.strides, ","));
  if (input_.distance) text += concat(":idist=", *input_.distance);
  if (output_.distance) text += concat(":odist=", *output_.distance);
  if (input_.layout == ComplexLayout::split) text += ":isplit";
  if (output_.layout == ComplexLayout::split) text += ":osplit";
  const auto add_stored = [&](const char* field, StoredType type) {
    if (type != StoredType::native) text += concat(field, name_of(type, stored_names));
  };
  add_stored(input_.stored == output_.stored ? ":stored=" : ":istored=", input_.stored);
  if (input_.stored != output_.stored) add_stored(":ostored=", output_.stored);
  if (orthogonalize_) text += *orthogonalize_ ? ":orthogonalize=1" : ":orthogonalize=0";
  if (!padded_from_.empty()) text += concat(":from=", join(padded_from_, ","));
  if (!modes_.empty()) text += concat(":modes=", join(modes_, ","));
  if (centered_) text += ":centered";
  if (real_input_) text += ":ireal";
  if (adjoint_) text += ":adjoint";
  return text;
}

}  // namespace wingbeat
