#include "compat/fftw/wisdom.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>
#include <set>
#include <utility>

#include <wingbeat/error.hpp>
#include <wingbeat/wisdom.hpp>

#include "compat/fftw/log.hpp"
#include "compat/fftw/per_precision.hpp"
#include "compat/fftw/real_fftw.hpp"

namespace wingbeat::fftw {
namespace {

constexpr const char* format_name = "wingbeat-fftw-wisdom";
constexpr const char* format_version = "1";
constexpr std::array<std::string_view, 4> rigor_names{"estimate", "measure", "patient",
                                                      "exhaustive"};

/// The wisdom of one build of the real FFTW, which its heading names.
struct ForeignWisdom {
  /// A list from another build replaces what is here, since FFTW would read only one of them.
  void add(const List& list) {
    if (list.entries.empty() && !entries.empty()) return;
    if (list.heading != heading) entries.clear();
    heading = list.heading;
    entries.insert(list.entries.begin(), list.entries.end());
  }

  Words heading;
  std::set<Words> entries;
};

struct Wisdom {
  std::map<WisdomKey, Rigor> plans;
  ForeignWisdom foreign;
};

using SharedWisdom = PerPrecision<Wisdom>;

std::string name_of(Precision precision) { return precision == Precision::f32 ? "f32" : "f64"; }

std::string fftw_name(Precision precision, const char* name) {
  return (precision == Precision::f32 ? "fftwf_" : "fftw_") + std::string(name);
}

Words our_heading(Precision precision) { return {format_name, format_version, name_of(precision)}; }

bool is_fftws(const std::optional<List>& list, Precision precision) {
  return list && list->heading.size() >= 2 && list->heading[0].starts_with("fftw-") &&
         list->heading[1] == fftw_name(precision, "wisdom");
}

// The planner behind libfftw3_mpi is the real FFTW's, and has a use for FFTW's wisdom.

void give_to_fftw_mpi(Precision precision, const List& list) {
  if (!has_fftw_mpi(precision)) return;
  const std::string text = format_list(list);
  Source next = source_of(text.c_str());
  const auto read = [](void* data) { return (*static_cast<Source*>(data))(); };
  call_real_fftw<int>(precision, fftw_name(precision, "import_wisdom").c_str(), +read,
                      static_cast<void*>(&next));
}

std::optional<List> take_from_fftw_mpi(Precision precision) {
  std::string text;
  const auto write = [](char c, void* data) { *static_cast<std::string*>(data) += c; };
  tell_fftw_mpi(precision, fftw_name(precision, "export_wisdom").c_str(), +write,
                static_cast<void*>(&text));
  return read_list(source_of(text.c_str()));
}

/// Entries that are damaged or unknown are skipped: wisdom is only a hint.
void import_ours(Precision precision, const std::optional<List>& list) {
  if (!list || list->heading != our_heading(precision)) {
    throw InvalidArgument("the text is not whole " + name_of(precision) +
                          " wisdom of FFTW, or of this or an earlier Wingbeat");
  }
  std::string recipes;
  for (const Words& entry : list->entries) {
    if (entry.size() == 2 && entry[0] == "recipe") recipes += from_word(entry[1]) + "\n";
    if (entry.size() != 4 || entry[0] != "plan") continue;
    const auto rigor = std::ranges::find(rigor_names, entry[1]) - rigor_names.begin();
    int threads = 0;
    std::from_chars(entry[2].data(), entry[2].data() + entry[2].size(), threads);
    if (rigor == std::ssize(rigor_names) || threads < 1) continue;
    remember_plan(precision, {entry[3], threads}, static_cast<Rigor>(rigor));
  }
  wingbeat::import_wisdom(recipes);
}

/// The library's own wisdom, without its entries for the other precision.
void add_recipes(Precision precision, List& list) {
  const std::string other =
      ":" + name_of(precision == Precision::f32 ? Precision::f64 : Precision::f32) + ":";
  const std::string text = wingbeat::export_wisdom();
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    const std::string_view line(text.data() + start, end - start);
    if (line.find(other) == line.npos) list.entries.push_back({"recipe", to_word(line)});
    start = end + 1;
  }
}

}  // namespace

Recall recall_plan(Precision precision, const WisdomKey& key) {
  const SharedWisdom wisdom(precision);
  const auto found = wisdom->plans.find(key);
  return {.rigor = found == wisdom->plans.end() ? std::nullopt : std::optional(found->second),
          .unreadable = !wisdom->foreign.entries.empty()};
}

void remember_plan(Precision precision, const WisdomKey& key, Rigor rigor) {
  const SharedWisdom wisdom(precision);
  Rigor& known = wisdom->plans.try_emplace(key, rigor).first->second;
  known = std::max(known, rigor);
}

// The recipes stay with the library, where they may be the program's own.
void forget_wisdom(Precision precision) { *SharedWisdom{precision} = {}; }

void import_wisdom(Precision precision, const Source& source) {
  const std::optional<List> first = read_list(source);
  if (!is_fftws(first, precision)) return import_ours(precision, first);
  SharedWisdom(precision)->foreign.add(*first);
  give_to_fftw_mpi(precision, *first);
  // FFTW would succeed whatever follows.
  if (first->continued)
    guarded("wisdom skipped", [&] { import_ours(precision, read_list(source)); });
}

std::string export_wisdom(Precision precision, const Source& replaced) {
  Wisdom wisdom = *SharedWisdom(precision);
  for (const std::optional<List>& list :
       {replaced ? read_list(replaced) : std::nullopt, take_from_fftw_mpi(precision)}) {
    if (is_fftws(list, precision)) wisdom.foreign.add(*list);
  }

  List ours{our_heading(precision)};
  bool any_timed = false;
  for (const auto& [key, rigor] : wisdom.plans) {
    ours.entries.push_back({"plan", std::string(rigor_names[static_cast<std::size_t>(rigor)]),
                            std::to_string(key.threads), key.spelling});
    any_timed = any_timed || rigor >= first_timed_rigor;
  }
  if (any_timed) add_recipes(precision, ours);

  const auto& [heading, entries] = wisdom.foreign;
  if (heading.empty()) return format_list(ours);
  return format_list({heading, {entries.begin(), entries.end()}, true}) + format_list(ours);
}

}  // namespace wingbeat::fftw
