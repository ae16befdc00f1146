// Classic NetCDF in its three forms, through netCDF-C. NetCDF-4 is HDF5. This file is a module.

#include <netcdf.h>

#include <array>
#include <utility>

#include "formats/limits.hpp"
#include "formats/module.hpp"
#include "formats/readers/attributes.hpp"
#include "formats/readers/variables.hpp"

namespace wingbeat::formats {
namespace {

using Name = std::array<char, NC_MAX_NAME + 1>;

void check_status(int status) {
  if (status != NC_NOERR) fail("NetCDF reports: {}", nc_strerror(status));
}

Encoding encoding_of_type(nc_type type) {
  constexpr std::array names{"i1", "u1", "i2", "i4", "f4", "f8", "u1", "u2", "u4", "i8", "u8"};
  if (type < NC_BYTE || type > NC_UINT64) fail("it is not a classic NetCDF file");
  return *Encoding::parse(names[type - NC_BYTE]);
}

struct NetcdfArray {
  nc_type type = NC_NAT;
  std::vector<int> dimensions;
  std::vector<Extent> shape;
  Attributes attributes;
};

/// The header. It also adds up the bytes that the format gives each part, since the library reads
/// zeros beyond the end of a file.
class NetcdfFile {
 public:
  explicit NetcdfFile(BytesPtr bytes) : bytes_(std::move(bytes)) {
    check_status(nc_open(bytes_->path().c_str(), NC_NOWRITE, &id));
  }
  ~NetcdfFile() { nc_close(id); }
  NetcdfFile(const NetcdfFile&) = delete;
  NetcdfFile& operator=(const NetcdfFile&) = delete;

  void read_header() {
    const char version = bytes_->string(3, 1)[0];
    word_ = version == 5 ? 8 : 4;
    needed_ = 12 + (3 * word_);
    int dimension_count = 0;
    int variable_count = 0;
    check_status(nc_inq(id, &dimension_count, &variable_count, nullptr, nullptr));
    std::vector<Extent> lengths;
    for (int i = 0; i < dimension_count; ++i) {
      Name name{};
      std::size_t length = 0;
      check_status(nc_inq_dim(id, i, name.data(), &length));
      dimension_paths.push_back("/" + counted_name(name));
      lengths.push_back(static_cast<Extent>(length));
      needed_ += word_;
    }
    globals = read_attributes(NC_GLOBAL);
    for (int i = 0; i < variable_count; ++i) {
      add_variable(i, lengths);
      needed_ += version == 1 ? 4 : 8;
      bytes_->require(0, needed_);
    }
  }

  int id = -1;
  Attributes globals;
  std::vector<std::string> dimension_paths;
  std::vector<Variable> variables;
  std::vector<NetcdfArray> arrays;

 private:
  void count_padded(Extent bytes) { needed_ += word_ + ((bytes + 3) / 4 * 4); }

  std::string counted_name(const Name& name) {
    const std::string_view spelling = name.data();
    count_padded(std::ssize(spelling));
    return std::string(spelling);
  }

  Attributes read_attributes(int variable) {
    Attributes attributes;
    int count = 0;
    check_status(nc_inq_varnatts(id, variable, &count));
    needed_ += 4 + word_ + (Extent{4} * count);
    for (int i = 0; i < count; ++i) {
      Name spelling{};
      nc_type type = NC_NAT;
      std::size_t length = 0;
      check_status(nc_inq_attname(id, variable, i, spelling.data()));
      check_status(nc_inq_att(id, variable, spelling.data(), &type, &length));
      const std::string name = counted_name(spelling);
      count_padded(static_cast<Extent>(length) * encoding_of_type(type).width);
      if (type == NC_CHAR && length <= max_line_bytes) {
        std::string value(length, '\0');
        check_status(nc_get_att_text(id, variable, name.c_str(), value.data()));
        attributes.add_text(name, value);
      } else if (length <= Attributes::most_numbers) {
        Attribute& value = attributes.by_name[name];
        value = {"", std::vector<double>(length), type == NC_FLOAT || type == NC_DOUBLE};
        check_status(nc_get_att_double(id, variable, name.c_str(), value.numbers.data()));
      }
    }
    return attributes;
  }

  void add_variable(int variable, const std::vector<Extent>& lengths) {
    NetcdfArray& array = arrays.emplace_back();
    Name name{};
    int rank = 0;
    check_status(nc_inq_var(id, variable, name.data(), &array.type, &rank, nullptr, nullptr));
    array.dimensions.resize(rank);
    check_status(nc_inq_vardimid(id, variable, array.dimensions.data()));
    for (const int dimension : array.dimensions) array.shape.push_back(lengths.at(dimension));
    if (rank == 0) array.shape = {1};
    array.attributes = read_attributes(variable);
    const std::string path = "/" + counted_name(name);
    const Extent size = array.shape[0] == 0 ? 0 : element_count(array.shape);
    needed_ += 4 + (word_ * (2 + rank)) + (size * encoding_of_type(array.type).width);
    const bool is_text = array.type == NC_CHAR;
    const bool is_coordinate = rank == 1 && path == dimension_paths[array.dimensions[0]];
    const char* const obstacle = is_text ? "text" : size == 0 ? "empty" : "";
    variables.push_back({path, is_text ? 0 : size, is_coordinate, obstacle});
  }

  BytesPtr bytes_;
  /// The bytes of a count in the header.
  Extent word_ = 4;
  Extent needed_ = 0;
};

class NetcdfSource final : public Source {
 public:
  NetcdfSource(std::shared_ptr<NetcdfFile> file, std::size_t index)
      : Source({}),
        file_(std::move(file)),
        id_(static_cast<int>(index)),
        array_(file_->arrays[index]) {
    Description& about = description();
    about.format = "NetCDF";
    about.stored_type = encoding_of_type(array_.type).name();
    about.precision = encoding_of_type(array_.type).precision();
    about.shape = array_.shape;
    if (about.shape.size() == 1) about.channels = {{"", array_.attributes.unit()}};
    describe_variable(about, file_->variables, file_->variables[index].path);
  }

  void read(Extent first, Extent count, Scalars out) override {
    std::vector<Extent> corner(array_.shape.size(), 0);
    std::vector<Extent> box = array_.shape;
    corner[0] = first;
    box[0] = count;
    if (count > 0) read_box(corner, box, out);
  }

  bool reads_in_row() const override { return true; }
  void read_in_row(Extent row, Extent first, Extent count, Scalars out) override {
    read_box({row, first}, {1, count}, out);
  }

 private:
  void read_box(const std::vector<Extent>& corner, const std::vector<Extent>& box, Scalars out) {
    const std::vector<std::size_t> start(corner.begin(), corner.end());
    const std::vector<std::size_t> count(box.begin(), box.end());
    check_status(
        std::holds_alternative<float*>(out)
            ? nc_get_vara_float(file_->id, id_, start.data(), count.data(), std::get<float*>(out))
            : nc_get_vara_double(file_->id, id_, start.data(), count.data(),
                                 std::get<double*>(out)));
  }

  std::shared_ptr<NetcdfFile> file_;
  int id_;
  const NetcdfArray& array_;
};

SourcePtr open_variable(const std::shared_ptr<NetcdfFile>& file, std::size_t index) {
  const NetcdfArray& array = file->arrays[index];
  const Encoding encoding = encoding_of_type(array.type);
  // The default fill stands where nothing was written. Bytes have no value to spare for that.
  std::vector<double> unwritten;
  if (!array.attributes.has("_FillValue") && encoding.width > 1) {
    std::array<char, 8> stored{};
    check_status(nc_inq_var_fill(file->id, static_cast<int>(index), nullptr, stored.data()));
    encoding.decode(stored.data(), 1, &unwritten.emplace_back());
  }
  return unpacked(std::make_unique<NetcdfSource>(file, index), array.attributes, encoding,
                  unwritten);
}

SourcePtr open_classic(const Input& input) {
  const auto file = std::make_shared<NetcdfFile>(input.bytes);
  file->read_header();
  const auto& variables = file->variables;
  const std::size_t index = choose_variable(variables, input.options.dataset);
  const NetcdfArray& array = file->arrays[index];
  auto source = open_variable(file, index);
  Description& description = source->description();

  const auto open = [&](std::size_t other) { return open_variable(file, other); };
  auto stated = array.attributes.sampling();
  if (!stated) stated = file->globals.sampling();
  if (!stated) stated = rate_beside(variables, variables[index].path, open);
  description.sampling = stated.value_or(Sampling{});
  for (std::size_t axis = 0; axis < array.dimensions.size() && !input.options.rate; ++axis) {
    const int dimension = array.dimensions[axis];
    for (std::size_t other = 0; other < variables.size(); ++other) {
      const Variable& variable = variables[other];
      if (file->arrays[other].dimensions != std::vector{dimension} || variable.size < 2 ||
          (!variable.is_auxiliary && variable.path != "/time")) {
        continue;
      }
      describe_axis(description, axis, open(other), input.options);
    }
  }
  return source;
}

}  // namespace
}  // namespace wingbeat::formats

const void* wingbeat_module() {
  static constexpr wingbeat::formats::FormatModule table{wingbeat::formats::open_classic};
  return &table;
}
