#include "cli/compute/giant.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <algorithm>
#include <bit>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include <wingbeat/cache.hpp>

#include "cli/arguments/flags.hpp"
#include "cli/compute/memory.hpp"
#include "cli/report/console.hpp"
#include "cli/report/report.hpp"
#include "system/file.hpp"
#include "system/file_watch.hpp"

namespace wingbeat::cli {
namespace {

using formats::Array;
using formats::element_bytes;
using formats::fail;

/// Larger tiles save little, unless the data has hundreds of gigabytes.
constexpr double default_budget = 4.0 * (1 << 30);

/// Adds an array to a hash. Journals keep the result, so it must stay as it is in later releases.
std::uint64_t hashed(std::uint64_t hash, const Array& array) {
  const auto* const bytes = static_cast<const char*>(array.data());
  for (Extent at = 0; at < array.size_bytes(); at += 4) {
    std::uint32_t word = 0;
    std::memcpy(&word, bytes + at, sizeof word);
    hash = std::rotl((hash ^ word) * 0x9E3779B97F4A7C15, 29);
  }
  return hash;
}

/// The samples of any other input as bare floats, in a file with no name beside the output.
class PlainCopy {
 public:
  PlainCopy(const std::string& output, const Problem& problem, bool is_complex)
      : output_(system::follow_links(output)),
        problem_(problem),
        type_(formats::element_type(problem.precision(), is_complex)),
        bytes_(problem.input_size() * element_bytes(problem.precision(), is_complex)) {
    std::string path = output_ + ".XXXXXX";
    writer_ = system::Descriptor(::mkstemp(path.data()));
    require(writer_ && (reader_ = {path, O_RDONLY}) && ::unlink(path.c_str()) == 0 &&
            ::ftruncate(writer_.get(), bytes_) == 0);
  }

  GiantArray array() const { return GiantArray::raw(text("/dev/fd/{}", reader_.get()), type_); }

  /// A transform that was begun has taken its room already.
  void require_room(const GiantTransform& transform) const {
    const bool begun = ::access((output_ + ".wingbeat").c_str(), F_OK) == 0;
    const double needed = static_cast<double>(bytes_ + (begun ? 0 : transform.disk_bytes()));
    struct statvfs disk {};
    require(::fstatvfs(writer_.get(), &disk) == 0);
    const double available = static_cast<double>(disk.f_bavail) * disk.f_frsize;
    if (disk.f_blocks > 0 && needed > available) {
      fail(
          "{}: the transform needs {} of the disk, and {} are free; make room, or use another disk",
          output_, formats::bytes_text(needed), formats::bytes_text(available));
    }
  }

  /// `watches` are of the input's files.
  void fill(Input& input, double budget, const std::vector<system::FileWatch>& watches) {
    using Watch = system::FileWatch;
    const std::uint64_t hash = convert(input, budget, true);
    if (std::ranges::any_of(watches, &Watch::has_changed) ||
        (std::ranges::any_of(watches, &Watch::is_in_doubt) &&
         convert(input, budget, false) != hash)) {
      fail("{}: the input changed while it was being read", input.name());
    }
    // A journal holds its input's time. With the hash for a time, it knows a new copy of the same
    // samples, whichever files and flags made them.
    const timespec time{static_cast<time_t>(hash >> 33), static_cast<long>(hash % 1'000'000'000)};
    const timespec times[] = {time, time};
    require(::futimens(writer_.get(), times) == 0);
    // The transform would distrust a file that is still open for writing.
    writer_ = system::Descriptor();
  }

 private:
  /// Returns the hash of the samples.
  std::uint64_t convert(Input& input, double budget, bool writes) const {
    const auto& about = input.description();
    std::vector<Extent> stored = about.array_shape();
    std::vector<Extent> wanted = problem_.input_shape();
    const Extent rows = std::min(stored[0], wanted[0]);
    const Extent row_bytes =
        about.row_scalars() * element_bytes(problem_.precision(), false) + bytes_ / wanted[0];
    const double spare =
        require_memory(input, static_cast<double>(row_bytes), budget,
                       "save it as a row-major .npy file of floats, which needs no converting");
    const auto step = 1 + (static_cast<Extent>(std::min(spare, 32e6)) / row_bytes);
    Progress line(writes ? "converting" : "checking");
    std::uint64_t hash = 1;
    for (Extent first = 0; first < rows; first += step) {
      stored[0] = wanted[0] = std::min(step, rows - first);
      Array part(stored, problem_.precision(), about.is_complex);
      input.read(first, stored[0], part.scalars());
      part = std::move(part).fitted(wanted, false);
      require(!writes || writer_.write_all(part.bytes()));
      hash = hashed(hash, part);
      line.update(static_cast<double>(first + stored[0]) / static_cast<double>(rows));
    }
    return hash;
  }

  void require(bool succeeded) const {
    if (!succeeded) fail("{}: cannot write: {}", output_, formats::system_error_text());
  }

  std::string output_;
  const Problem& problem_;
  ElementType type_;
  Extent bytes_;
  system::Descriptor writer_;
  system::Descriptor reader_;
};

}  // namespace

double run_with_progress(const GiantTransform& transform) {
  Progress line("transforming");
  double resumed = 0;
  transform.run([&](const GiantProgress& progress) {
    resumed = progress.resumed;
    line.update(progress.done, resumed);
    return true;
  });
  return resumed;
}

std::optional<GiantArray> as_it_lies(const Arguments& arguments, const Input& input,
                                     const Problem& problem) {
  const auto& about = input.description();
  const Array sample({1}, problem.precision(), about.is_complex);
  const auto options = read_options(arguments);
  const std::string& path = arguments.operands.front();
  struct stat status {};
  const bool plain = path != "-" && ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
                     about.stored_type == sample.type_name() &&
                     about.array_shape() == problem.input_shape() && options.channels.empty() &&
                     options.fill == formats::Fill::refuse &&
                     std::ranges::count(about.facts, "order", &formats::Fact::name) == 0 &&
                     !arguments.has(flag::from) && !arguments.has(flag::to);
  if (plain && about.format == "npy") return GiantArray::npy(path);
  if (plain && about.format == "raw") return GiantArray::raw(path, sample.type(), options.offset);
  return std::nullopt;
}

GiantOptions giant_options(const PlanOptions& plan, std::optional<double> memory,
                           std::optional<double> device_memory, Sharers sharers) {
  const auto budget = [](std::optional<double> given, double whole) {
    return static_cast<std::size_t>(
        std::min(given.value_or(std::min(default_budget, whole / 4)), whole * usable_share));
  };
  const std::optional<DeviceInfo> gpu = gpu_of(plan.device);
  return {.host_memory = budget(memory, machine_memory() / sharers.of_host),
          .device_memory = budget(
              device_memory, gpu ? static_cast<double>(gpu->memory_bytes) / sharers.of_gpu : 0),
          .devices = {gpu                                  ? gpu->device
                      : plan.device == Device::automatic() ? Device::cpu()
                                                           : plan.device},
          .threads = plan.threads};
}

bool exceeds_device(const Problem& problem, const TransformOptions& options) {
  const std::optional<DeviceInfo> gpu = gpu_of(options.plan.device);
  if (!gpu || problem.kind() == Kind::r2r) return false;
  // Both sides, and as much again for workspace.
  const double needed = 3 * static_cast<double>(problem.output_size()) *
                        element_bytes(problem.precision(), problem.kind() != Kind::c2r);
  const double usable = static_cast<double>(gpu->memory_bytes) * usable_share;
  return needed > std::min(options.device_memory.value_or(usable), usable);
}

Transformed transform_in_tiles(const Input& input, Array& array, const Problem& problem,
                               const TransformOptions& options, double spare_bytes) {
  Array output(problem.output_shape(), problem.precision(), problem.kind() != Kind::c2r);
  const GiantOptions budgets = giant_options(options.plan, spare_bytes, options.device_memory);
  const Stopwatch planning;
  const GiantTransform transform(problem.in_place(false), view_of(array), view_of(output), budgets);
  const double plan_seconds = planning.seconds();
  const Stopwatch running;
  run_with_progress(transform);
  const double run_seconds = running.seconds();
  refuse_overflow(input, output);
  return {std::move(output),
          problem,
          input.description(),
          {budgets.devices[0], plan_seconds, run_seconds}};
}

bool can_use_disk(const Problem& problem, const Outputs& outputs) {
  return problem.kind() != Kind::r2r && formats::extension(outputs.result_path()) == "npy" &&
         outputs.plot_path().empty();
}

void transform_on_disk(const Arguments& arguments, Input& input, const Problem& problem,
                       const TransformOptions& options, const Outputs& outputs) {
  // A limit on file size then fails the write, as a full disk does.
  std::signal(SIGXFSZ, SIG_IGN);
  GiantOptions budgets = giant_options(options.plan, options.memory, options.device_memory);
  budgets.require_finite = true;
  const auto memory = static_cast<double>(budgets.host_memory);
  budgets.host_memory = static_cast<std::size_t>(require_memory(input, 0, memory, "allow more"));
  const std::optional<GiantArray> file = as_it_lies(arguments, input, problem);
  std::optional<PlainCopy> copy;
  std::vector<system::FileWatch> watches;
  for (const std::string& path : file ? std::vector<std::string>{} : input.paths()) {
    watches.emplace_back(path == "-" ? "/dev/stdin" : path);
  }
  const GiantArray source =
      file ? *file
           : copy.emplace(outputs.result_path(), problem, input.description().is_complex).array();

  const Stopwatch planning;
  const GiantTransform transform(problem, source, GiantArray::npy(outputs.result_path()), budgets);
  const double plan_seconds = planning.seconds();
  const Stopwatch running;
  if (copy) {
    copy->require_room(transform);
    copy->fill(input, memory, watches);
    clear_caches();  // The heap gives the conversion's buffers back, to make room for the tiles.
  }
  const double resumed = run_with_progress(transform);

  print_report(arguments, input, outputs,
               report_of(problem, transform, resumed,
                         {budgets.devices[0], plan_seconds, running.seconds()}));
}

Report report_of(const Problem& problem, const GiantTransform& transform, double resumed,
                 const Timing& timing) {
  const std::string spelling = problem.to_string();
  return {text("{}, in tiles{},", spelling,
               resumed > 0 ? text(" and resumed at {:.0f}%", 100 * resumed) : ""),
          Json::object(
              {{"problem", spelling}, {"schedule", transform.explain()}, {"resumed", resumed}}),
          timing, problem.output_shape(),
          formats::element_name(problem.precision(), problem.kind() != Kind::c2r)};
}

}  // namespace wingbeat::cli
