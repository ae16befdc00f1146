#include "bench/compare/problem_list.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <set>
#include <stdexcept>

#include "bench/common/fields.hpp"
#include "bench/common/files.hpp"

namespace wingbeat::bench {
namespace {

bool is_prime(Index n) {
  for (Index factor = 2; factor * factor <= n; ++factor) {
    if (n % factor == 0) return false;
  }
  return n > 1;
}

/// The length nearest to `target` that is of the same class as `model`.
Index nearest_like(Index model, double target) {
  if (model == 1) return 1;
  if (is_smooth(model, 2)) return Index{1} << std::max(1L, std::lround(std::log2(target)));
  const bool smooth = is_smooth(model, 7);
  const bool prime = is_prime(model);
  const auto is_alike = [&](Index n) {
    return is_smooth(n, 7) ? smooth && !is_smooth(n, 2) : !smooth && is_prime(n) == prime;
  };
  const Index centre = std::max(2LL, std::llround(target));
  for (Index distance = 0;; ++distance) {
    if (is_alike(centre + distance)) return centre + distance;
    if (centre - distance > 1 && is_alike(centre - distance)) return centre - distance;
  }
}

void apply_variant(ProblemList& list, const std::string& variant) {
  if (variant == "c2r") {
    std::erase_if(list, [](const auto& problem) { return problem.transform.kind == Kind::c2c; });
  }
  for (auto& [group, transform] : list) {
    if (variant == "inverse" || variant == "c2r") {
      if (!transform.inverse) transform = transform.reversed();
    } else if (variant == "inplace") {
      transform.in_place = true;
    } else if (variant == "single") {
      transform = transform.resized(transform.shape, 1);
    } else {
      throw std::invalid_argument("'" + variant + "' is not inverse, c2r, inplace or single");
    }
  }
}

double input_mib(const Transform& transform) {
  return static_cast<double>(transform.input().data_bytes()) * 0x1p-20;
}

bool matches_any(const std::vector<std::string>& patterns, const std::string& text) {
  return patterns.empty() || std::ranges::any_of(patterns, [&](const std::string& pattern) {
           return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
         });
}

/// Reads `GROUP PROBLEM`, or `PROBLEM` alone.
ListedProblem parse_entry(std::string_view entry) {
  auto words = split(entry, " \t\r");
  std::erase(words, "");
  if (words.size() > 2) throw std::invalid_argument("expected GROUP PROBLEM");
  return {words.size() == 2 ? words[0] : "other", Transform::parse(words.back())};
}

/// For each problem, one of another size with the same group, kind, precision and rank. Each extent
/// keeps its class (power of two, smooth, prime, or none of these), and a batch keeps its bytes.
ProblemList draw_other_sizes(const ProblemList& list, std::uint64_t seed) {
  std::set<std::vector<Index>> listed;
  std::map<std::string, Index> largest;
  for (const auto& [group, transform] : list) {
    listed.insert(transform.shape);
    largest[group] = std::max(largest[group], transform.points());
  }
  // The standard fixes the engine's output but not a distribution's, and a seed must travel.
  std::mt19937_64 random(seed);
  const auto uniform = [&] { return static_cast<double>(random() >> 11U) * 0x1p-52 - 1; };

  ProblemList drawn;
  std::set<std::string> taken;
  for (const auto& [group, model] : list) {
    constexpr int attempts = 200;
    Transform other = model;
    for (int attempt = 0; attempt < attempts; ++attempt) {
      // Powers of two are few, so the search widens.
      const double octaves = 0.6 + 6.0 * attempt / attempts;
      for (std::size_t axis = 0; axis < model.shape.size(); ++axis) {
        const Index extent = model.shape[axis];
        other.shape[axis] =
            nearest_like(extent, static_cast<double>(extent) * std::exp2(octaves * uniform()));
      }
      if (listed.contains(other.shape) || other.points() > largest[group]) continue;
      if (model.batch > 1) {
        // Where the sizes run out one is used again, with a smaller batch, so groups keep their
        // weight.
        const double share = attempt < attempts / 2 ? 1 : 0.9 + 0.1 * uniform();
        const auto elements = static_cast<double>(model.batch * model.points());
        other.batch = std::max<Index>(1, static_cast<Index>(share * elements) / other.points());
      }
      other = model.resized(other.shape, other.batch);
      if (taken.insert(other.to_string()).second) {
        drawn.push_back({group, other});
        break;
      }
    }
  }
  return drawn;
}

}  // namespace

ProblemList select_problems(const Selection& selection) {
  ProblemList list;
  for (const auto& file : selection.files) {
    for_each_entry(file, [&](std::string_view entry) { list.push_back(parse_entry(entry)); });
  }
  for (const auto& text : selection.problems) list.push_back({"other", Transform::parse(text)});
  if (list.empty()) throw std::invalid_argument("no problems: name some, or give --problems FILE");
  if (selection.random_seed) list = draw_other_sizes(list, *selection.random_seed);

  for (const auto& group : selection.groups) {
    if (std::ranges::find(list, group, &ListedProblem::group) == list.end()) {
      throw std::invalid_argument("the list has no group '" + group + "'");
    }
  }
  std::erase_if(list, [&](const ListedProblem& problem) {
    const auto& groups = selection.groups;
    return (!groups.empty() && std::ranges::find(groups, problem.group) == groups.end()) ||
           !matches_any(selection.patterns, problem.transform.to_string());
  });
  for (const auto& variant : selection.variants) apply_variant(list, variant);

  ProblemList chosen;
  std::set<std::pair<std::string, std::string>> seen;
  std::size_t position = 0;
  for (auto& problem : list) {
    if (selection.batch_mib) {
      Transform& transform = problem.transform;
      const double batch = *selection.batch_mib / input_mib(transform.resized(transform.shape, 1));
      transform =
          transform.resized(transform.shape, static_cast<Index>(std::clamp(batch, 1.0, 0x1p48)));
    }
    const double mib = input_mib(problem.transform);
    if (mib > selection.most_mib.value_or(mib)) continue;
    if (!seen.emplace(problem.group, problem.transform.to_string()).second) continue;
    if (position >= selection.skip && (position - selection.skip) % selection.every == 0) {
      chosen.push_back(problem);
    }
    ++position;
  }
  if (chosen.empty()) throw std::invalid_argument("the filters leave no problem");
  return chosen;
}

}  // namespace wingbeat::bench
