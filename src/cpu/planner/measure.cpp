#include "cpu/planner/measure.hpp"

#include <algorithm>
#include <cstring>
#include <new>
#include <set>
#include <utility>

#include "core/text.hpp"
#include "cpu/memory.hpp"
#include "system/stopwatch.hpp"

namespace wingbeat::cpu {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::size_t options_to_time = 8;
constexpr int rounds = 5;
constexpr Seconds shortest_round{1e-4};
/// A challenger must win by more than the noise.
constexpr double margin = 0.98;

/// The bytes that one side spans below and from its first element.
struct Reach {
  Index below = 0;
  Index above = 0;
};

Reach reach_of(const core::Geometry& geometry, bool input) {
  const Index size = element_bytes(geometry, !input);
  const auto [origin, span] = core::footprint_of(geometry, !input);
  return {origin * size, (span - origin) * size};
}

/// Zeros, which stay zeros however often they are transformed in place.
class Zeros {
 public:
  Zeros(Reach reach, bool split)
      : origin_(core::round_up(reach.below, cache_line)),
        part_(core::round_up(origin_ + reach.above, cache_line)),
        memory_(split ? 2 * part_ : part_) {
    std::memset(memory_.data(), 0, static_cast<std::size_t>(memory_.size()));
  }

  Place place() const {
    return {memory_.data() + origin_, memory_.data() + origin_ + memory_.size() - part_};
  }

 private:
  Index origin_;
  Index part_;
  Memory memory_;
};

/// Times two steps against each other, on arrays of its own.
class Trial {
 public:
  explicit Trial(const core::Geometry& geometry)
      : in_place_(geometry.placement == core::Placement::in_place),
        input_(input_reach(geometry), geometry.input == core::Storage::split),
        output_(in_place_ ? Reach{0, 1} : reach_of(geometry, false),
                geometry.output == core::Storage::split) {}

  /// The two take turns, so that a busy machine slows both alike.
  bool is_faster(const Step& challenger, const Step& champion) {
    const Index bytes = std::max(challenger.scratch_bytes(), champion.scratch_bytes());
    if (bytes > scratch_.size()) {
      scratch_ = Memory();
      scratch_ = Memory(bytes);
    }
    while (time(champion) < shortest_round) repeats_ *= 2;
    Seconds ours = Seconds::max();
    Seconds theirs = Seconds::max();
    for (int round = 0; round < rounds && (round < 2 || ours < 1.2 * theirs); ++round) {
      ours = std::min(ours, time(challenger));
      theirs = std::min(theirs, time(champion));
    }
    return ours < margin * theirs;
  }

 private:
  Reach input_reach(const core::Geometry& geometry) const {
    const Reach input = reach_of(geometry, true);
    const Reach output = in_place_ ? reach_of(geometry, false) : input;
    return {std::max(input.below, output.below), std::max(input.above, output.above)};
  }

  Seconds time(const Step& step) const {
    core::check_interrupt();
    const Place in = input_.place();
    const Place out = in_place_ ? in : output_.place();
    const system::Stopwatch watch;
    for (int i = 0; i < repeats_; ++i) step.run(in, out, scratch_.data());
    return Seconds(watch.seconds());
  }

  bool in_place_;
  Zeros input_;
  Zeros output_;
  Memory scratch_;
  int repeats_ = 1;
};

}  // namespace

std::string measure(const core::Geometry& geometry, const Resources& resources, std::string hint,
                    std::size_t max_scratch_bytes, Seconds time_limit) {
  const system::Stopwatch watch;
  try {
    Choices best(hint);
    StepPointer champion = plan_steps(geometry, resources, best);
    if (best.decisions().empty() || watch.seconds() >= time_limit.count()) return hint;
    Trial trial(geometry);
    // A winner may bring decisions of its own, and they are tried in their turn.
    for (std::set<std::string> settled;;) {
      const auto open =
          std::find_if(best.decisions().begin(), best.decisions().end(),
                       [&](const auto& next) { return !settled.contains(next.subject); });
      if (open == best.decisions().end()) return hint;
      // A copy, since a winner replaces the original.
      // NOLINTNEXTLINE(performance-unnecessary-copy-initialization)
      const Choices::Decision decision = *open;
      const std::string earlier = hint;
      settled.insert(decision.subject);
      for (std::size_t i = 0; i < std::min(decision.options.size(), options_to_time); ++i) {
        if (watch.seconds() >= time_limit.count()) return hint;
        if (i == decision.taken) continue;
        std::string changed =
            core::concat(decision.subject, "=", decision.options[i], ",", earlier);
        Choices choices(changed);
        StepPointer challenger = plan_steps(geometry, resources, choices);
        if (std::cmp_greater(challenger->scratch_bytes(), max_scratch_bytes)) continue;
        if (!trial.is_faster(*challenger, *champion)) continue;
        champion = std::move(challenger);
        best = std::move(choices);
        hint = std::move(changed);
      }
    }
  } catch (const std::bad_alloc&) {
    return hint;
  }
}

}  // namespace wingbeat::cpu
