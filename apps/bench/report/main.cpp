// The program behind `wingbeat-bench report`. Its arguments are the page, the folder for plots or
// an empty word, and the result files.

#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "bench/common/files.hpp"
#include "bench/report/section.hpp"

namespace wingbeat::bench {
namespace {

namespace fs = std::filesystem;

bool is_blank(const Figure& figure) {
  return std::ranges::none_of(figure.plot.series, [](const plot::Series& series) {
    return std::ranges::any_of(series.y, [](double y) { return y > 0; });
  });
}

std::vector<Section> read_sections(const std::vector<std::string>& paths) {
  std::vector<Section> sections;
  std::vector<NamedRunFile> run_files;
  for (const auto& path : paths) {
    const std::string text = read_file(path);
    const std::string name = fs::path(path).filename().string();
    if (!trim(text).starts_with('{')) {
      run_files.push_back({name, parse_csv(text, path)});
      continue;
    }
    sections.push_back(compare_section(name, results_from_json(text, path)));
    for (auto& figure : sections.back().figures) {
      figure.name = "compare" + std::to_string(sections.size()) + "-" + figure.name;
    }
  }
  if (!run_files.empty()) sections.push_back(lifecycle_section(run_files));
  for (auto& section : sections) std::erase_if(section.figures, is_blank);
  return sections;
}

void report(const fs::path& page, const fs::path& plots, const std::vector<std::string>& paths) {
  const auto sections = read_sections(paths);
  for (const auto& path : paths) {
    if (fs::exists(page) && fs::equivalent(page, path)) {
      throw std::invalid_argument("the page would overwrite " + path + "; choose another --output");
    }
  }
  replace_file(page, to_html(sections));
  std::printf("Wrote %s\n", page.c_str());
  if (plots.empty()) return;
  fs::create_directories(plots);
  for (const auto& section : sections) {
    for (const auto& figure : section.figures) {
      for (const char* ending : {".svg", ".png"}) {
        plot::save(figure.plot, plots / (figure.name + ending));
      }
    }
  }
}

}  // namespace
}  // namespace wingbeat::bench

int main(int argc, char** argv) {
  try {
    if (argc < 4) throw std::invalid_argument("run this as: wingbeat-bench report RESULTS...");
    wingbeat::bench::report(argv[1], argv[2], {argv + 3, argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "wingbeat-bench: %s\n", error.what());
    return 2;
  }
}
