#include "cli/files/outputs.hpp"

#include <wingbeat/giant.hpp>

#include "cli/arguments/flags.hpp"
#include "cli/files/input.hpp"
#include "cli/report/console.hpp"
#include "formats/module.hpp"

namespace wingbeat::cli {

Outputs::Outputs(const Arguments& arguments, Direction direction)
    : result_path_(arguments.string(flag::output)), plot_path_(arguments.string(flag::plot)) {
  if (!result_path_.empty() && formats::find_writer(result_path_) == nullptr) {
    throw UsageError("-o {} must end in .npy, .csv, .h5, .wav or .png", result_path_);
  }
  if (direction == Direction::forward && plot_path_.empty() &&
      formats::extension(result_path_) == "png") {
    result_path_.swap(plot_path_);
  }
  if (plot_path_.empty()) return;
  if (!formats::is_one_of(formats::extension(plot_path_), "png svg pdf")) {
    throw UsageError("--plot {} must end in .png, .svg or .pdf", plot_path_);
  }
  if (!result_path_.empty() && formats::same_file(result_path_, plot_path_)) {
    throw UsageError("-o and --plot name the same file");
  }
  naming_file("--plot", [] { formats::module_table("cairo"); });
}

void Outputs::open(const std::vector<std::string>& inputs) {
  const auto open_one = [&](const std::string& path, std::unique_ptr<formats::OutputFile>& file) {
    if (path.empty()) return;
    for (const auto& input : inputs) {
      if (formats::same_file(input, path)) {
        throw UsageError("{} is the input, which is never written; use another name", path);
      }
    }
    naming_file(path, [&] { file = std::make_unique<formats::OutputFile>(path); });
  };
  open_one(result_path_, result_);
  open_one(plot_path_, plot_);
}

void Outputs::write(const formats::Result& result) {
  if (!result_) return;
  naming_file(result_path_, [&] { formats::find_writer(result_path_)(*result_, result); });
}

void Outputs::append(std::string_view bytes) {
  if (result_) naming_file(result_path_, [&] { result_->write(bytes); });
}

void Outputs::finish(const std::function<void(const std::string& path)>& draw) {
  if (plot_) naming_file(plot_path_, [&] { draw(plot_->temporary_path()); });
  if (result_) naming_file(result_path_, [&] { result_->commit(); });
  if (plot_) naming_file(plot_path_, [&] { plot_->commit(); });
  if (!result_) return;
  for (const std::string& folder : GiantTransform::discard_work(result_path_)) {
    complain(text("warning: {} stays, since it is in use or holds other files",
                  formats::printable(folder)));
  }
}

}  // namespace wingbeat::cli
