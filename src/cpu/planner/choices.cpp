#include "cpu/planner/choices.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace wingbeat::cpu {

Choices::Choices(std::string_view hint) {
  for (const std::string_view entry : core::split(hint, ',')) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string_view::npos) continue;
    hints_.emplace_back(entry.substr(0, equals), entry.substr(equals + 1));
  }
}

std::size_t Choices::decide(std::string subject, std::vector<std::string> options) {
  if (options.size() == 1) return 0;
  std::size_t taken = 0;
  const auto hint = std::find_if(hints_.begin(), hints_.end(),
                                 [&](const auto& entry) { return entry.first == subject; });
  if (hint != hints_.end()) {
    const auto named = std::find(options.begin(), options.end(), hint->second);
    if (named != options.end()) taken = static_cast<std::size_t>(named - options.begin());
  }
  const auto is_same = [&](const Decision& earlier) { return earlier.subject == subject; };
  if (std::none_of(decisions_.begin(), decisions_.end(), is_same)) {
    decisions_.push_back({std::move(subject), std::move(options), taken});
  }
  return taken;
}

bool Choices::has_hint_for(std::string_view subject) const {
  return std::any_of(hints_.begin(), hints_.end(),
                     [&](const auto& entry) { return entry.first == subject; });
}

std::string Choices::spelling() const {
  std::string text;
  for (const Decision& decision : decisions_) {
    text += core::concat(text.empty() ? "" : ",", decision.subject, "=",
                         decision.options[decision.taken]);
  }
  return text.empty() ? "only" : text;
}

}  // namespace wingbeat::cpu
