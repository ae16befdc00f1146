#include "plan/wisdom.hpp"

#include <algorithm>

#include <wingbeat/error.hpp>
#include <wingbeat/wisdom.hpp>

#include "core/resolve.hpp"
#include "core/text.hpp"
#include "plan/bridge.hpp"
#include "plan/file.hpp"
#include "plan/wisdom_format.hpp"
#include "system/hash.hpp"
#include "system/process_wide.hpp"

namespace wingbeat {
namespace {

using SharedWisdom = system::ProcessWide<plan::Wisdom>;

/// One spelling for all that differ only in the norm, or in stating a default.
std::string canonical_spelling(const Problem& problem) {
  const core::Resolved given(problem);
  Problem plain = Problem(problem.kind(), problem.precision(), problem.shape())
                      .batch(problem.batch())
                      .input_stored_type(problem.input_stored_type())
                      .output_stored_type(problem.output_stored_type())
                      .padded_from(problem.padded_from())
                      .modes(problem.modes())
                      .centered(problem.is_centered())
                      .real_input(problem.has_real_input())
                      .adjoint(problem.is_adjoint())
                      .direction(problem.direction())
                      .in_place(problem.is_in_place())
                      .input_layout(problem.input_layout())
                      .output_layout(problem.output_layout());
  if (given.axes.size() < problem.shape().size() || !std::ranges::is_sorted(given.axes)) {
    plain = plain.axes(given.axes);
  }
  plain = plain.real_kinds(given.real_kinds);
  const core::Resolved usual(plain);
  const auto differ = [](const core::ResolvedSide& a, const core::ResolvedSide& b) {
    return a.strides != b.strides || (a.batch > 1 && a.distance != b.distance);
  };
  if (differ(given.input, usual.input)) {
    plain = plain.input_strides(given.input.strides);
    if (problem.batch() > 1) plain = plain.input_distance(given.input.distance);
  }
  if (differ(given.output, usual.output)) {
    plain = plain.output_strides(given.output.strides);
    if (problem.batch() > 1) plain = plain.output_distance(given.output.distance);
  }
  return plain.to_string();
}

}  // namespace

std::string bridge::recall(const std::string& key) {
  const SharedWisdom wisdom;
  const auto found = wisdom->find(key);
  return found == wisdom->end() ? std::string() : found->second;
}

void bridge::remember(const std::string& key, const std::string& choice) {
  SharedWisdom()->insert_or_assign(key, choice);
}

std::shared_ptr<const core::Program> plan::plan_with_wisdom(const core::Engine& engine,
                                                            const Problem& problem,
                                                            const core::Geometry& geometry,
                                                            const PlanOptions& options) {
  const auto plan = [&](const core::Planning& planning) { return engine.plan(geometry, planning); };
  const bool has_operators = options.load || options.store;
  // An expression can be part of a name, and the CPU's callable cannot.
  if (has_operators && options.device == Device::cpu()) return plan({options, {}});
  const auto spelling = [&] {
    if (!has_operators) return canonical_spelling(problem);
    const auto hash = system::hash(options.store.expression, system::hash(options.load.expression));
    return core::concat(canonical_spelling(problem), "+", system::hex(hash));
  };
  return plan_with_wisdom(engine, spelling, options, plan);
}

std::shared_ptr<const core::Program> plan::plan_with_wisdom(
    const core::Engine& engine, const std::function<std::string()>& spelling,
    const PlanOptions& options,
    const std::function<std::shared_ptr<const core::Program>(const core::Planning&)>& plan) {
  const bool measures = options.effort == Effort::measure;
  // Finding the recipe that wisdom names takes a wider search than `instant` has time for.
  if (options.effort == Effort::instant || (!measures && SharedWisdom()->empty())) {
    return plan({options, {}});
  }
  const std::string fingerprint = engine.fingerprint(options);
  const std::string key = core::concat(fingerprint, " ", spelling());
  auto program = plan({options, bridge::recall(key)});
  if (measures) {
    const std::string choice = program->recipe().choice;
    if (is_wisdom_field(fingerprint) && is_wisdom_field(choice)) bridge::remember(key, choice);
  }
  return program;
}

std::string export_wisdom() { return plan::format_wisdom(*SharedWisdom()); }

WisdomReport import_wisdom(std::string_view text) {
  plan::ParsedWisdom parsed = plan::parse_wisdom(text);
  const WisdomReport report{.loaded = parsed.entries.size(), .ignored = parsed.ignored_lines};
  const SharedWisdom wisdom;
  parsed.entries.merge(*wisdom);
  wisdom->swap(parsed.entries);
  return report;
}

void save_wisdom(const std::string& path) {
  plan::Wisdom wisdom = *SharedWisdom();
  plan::update_file(path, [&](std::string_view text) {
    plan::ParsedWisdom old = plan::parse_wisdom(text);
    if (old.version > plan::wisdom_version) {
      throw IoError(core::concat(core::quote(path),
                                 " holds the wisdom of a later release; save to another file"));
    }
    if (old.version == 0 && old.entries.empty() && old.ignored_lines > 0) {
      throw IoError(core::concat(core::quote(path),
                                 " exists and is not wisdom; remove it, or save to another file"));
    }
    wisdom.merge(old.entries);
    return plan::format_wisdom(wisdom);
  });
}

WisdomReport load_wisdom(const std::string& path) { return import_wisdom(plan::read_file(path)); }

void forget_wisdom() { SharedWisdom()->clear(); }

}  // namespace wingbeat
