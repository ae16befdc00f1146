#include "cpu/planner/choices.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace wingbeat::cpu {

Choices::Choices(std::string_view hint) {
  for (const std::string_view entry : core::split(hint, ',')) {
    const std::size_t equals = entry.find('=');
    if (equals == std::string_view::npos) continue;
    hints_.emplace(entry.substr(0, equals), entry.substr(equals + 1));
  }
}

std::size_t Choices::decide(std::string subject, std::vector<std::string> options) {
  if (options.size() == 1) return 0;
  std::size_t taken = 0;
  if (const auto hint = hints_.find(subject); hint != hints_.end()) {
    const auto named = std::find(options.begin(), options.end(), hint->second);
    if (named != options.end()) taken = static_cast<std::size_t>(named - options.begin());
  }
  if (std::ranges::find(decisions_, subject, &Decision::subject) == decisions_.end()) {
    decisions_.push_back({std::move(subject), std::move(options), taken});
  }
  return taken;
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
