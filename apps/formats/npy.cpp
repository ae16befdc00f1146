// NumPy's .npy, versions 1 to 3: a Python dictionary, then the elements.

#include <algorithm>
#include <utility>

#include "formats/limits.hpp"
#include "formats/packed.hpp"
#include "formats/readers.hpp"
#include "formats/writers.hpp"

namespace wingbeat::formats {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

/// What follows `'key':` in the header.
std::string_view value_of(std::string_view header, std::string_view key) {
  for (const char mark : {'\'', '"'}) {
    const auto at = header.find(text("{0}{1}{0}", mark, key));
    if (at == std::string_view::npos) continue;
    const auto rest = trim(header.substr(at + key.size() + 2));
    if (rest.starts_with(':')) return trim(rest.substr(1));
  }
  fail("the .npy header is damaged: it has no '{}'", key);
}

Encoding read_type(std::string_view value) {
  if (value.starts_with('[')) fail("it is an array of records; save one field as a plain array");
  const auto end = value.find_first_of("'\"", 1);
  if (end == std::string_view::npos) fail("the .npy header is damaged: its type is not a string");
  const auto name = value.substr(1, end - 1);
  const auto encoding = Encoding::parse(name);
  if (!encoding) {
    fail("its type is {}; save it as integers, or as real or complex floats of up to 64 bits",
         quote(name));
  }
  return *encoding;
}

std::vector<Extent> read_shape(std::string_view value) {
  const auto end = value.find(')');
  if (!value.starts_with('(') || end == std::string_view::npos) {
    fail("the .npy header is damaged: its shape is not a tuple");
  }
  auto fields = split(value.substr(1, end - 1), ',');
  if (trim(fields.back()).empty()) fields.pop_back();
  std::vector<Extent> shape;
  for (auto field : fields) {
    field = trim(field);
    if (field.ends_with('L')) field.remove_suffix(1);  // Python 2
    const auto extent = to_integer(field);
    if (!extent) fail("the .npy header is damaged: {} is not a length", quote(field));
    shape.push_back(*extent);
  }
  if (shape.empty()) shape = {1};
  return shape;
}

}  // namespace

SourcePtr open_npy(const Input& input) {
  const std::string start = input.bytes->head(12);
  if (!start.starts_with(magic)) fail("it does not start as a .npy file does");
  const auto version = unsigned_at(start, 6, 1);
  if (version < 1 || version > 3) fail(".npy version {} is unknown; 1 to 3 can be read", version);
  const Extent header_start = version == 1 ? 10 : 12;
  const Extent header_size = extent_at(start, 8, header_start - 8);
  if (header_size > max_header_bytes) {
    fail("the header claims {} bytes; the most is {}", header_size, max_header_bytes);
  }
  const std::string header = input.bytes->string(header_start, header_size);
  const Encoding encoding = read_type(value_of(header, "descr"));
  const auto order = value_of(header, "fortran_order");
  const bool fortran = order.starts_with("True");
  if (!fortran && !order.starts_with("False")) fail("the .npy header is damaged: it has no order");

  Description description;
  description.format = "npy";
  description.shape = read_shape(value_of(header, "shape"));
  if (fortran) description.facts.push_back({"order", "Fortran"});
  return packed_source(std::move(description), input.bytes, header_start + header_size, encoding,
                       fortran ? Order::column_major : Order::row_major);
}

std::string npy_header(const std::vector<Extent>& shape, Precision precision, bool is_complex,
                       bool fortran_order) {
  std::string extents;
  for (const Extent extent : shape) extents += text("{}, ", extent);
  extents.resize(extents.size() - (shape.size() == 1 ? 1 : 2));
  std::string header =
      text("{{'descr': '<{}{}', 'fortran_order': {}, 'shape': ({}), }}", is_complex ? 'c' : 'f',
           (precision == Precision::f32 ? 4 : 8) * (is_complex ? 2 : 1),
           fortran_order ? "True" : "False", extents);
  constexpr std::size_t alignment = 64;
  header.append(alignment - 1 - ((10 + header.size()) % alignment), ' ');
  header += '\n';
  std::string start(magic);
  append_little_endian(start, 1, 2);
  append_little_endian(start, header.size(), 2);
  return start + header;
}

void write_npy(OutputFile& file, const Result& result) {
  const Array& array = result.array;
  file.write(npy_header(array.shape(), array.precision(), array.is_complex(), false));
  file.write(
      {static_cast<const char*>(array.data()), static_cast<std::size_t>(array.size_bytes())});
}

}  // namespace wingbeat::formats
