#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace wingbeat::cpu {

/// The planner's decisions. It takes the option that its model likes best, unless a hint names
/// another. A hint can only pick among sound options, so any text is a safe one.
class Choices {
 public:
  struct Decision {
    std::string subject;
    /// Best first, by the model.
    std::vector<std::string> options;
    std::size_t taken = 0;
  };

  /// `hint` is a list such as `spelling` gives. Of two entries for a subject, the first counts.
  explicit Choices(std::string_view hint = {});

  /// Returns the index of the option to take.
  std::size_t decide(std::string subject, std::vector<std::string> options);

  bool has_hint_for(const std::string& subject) const { return hints_.contains(subject); }

  const std::vector<Decision>& decisions() const { return decisions_; }
  /// "subject=option,subject=option".
  std::string spelling() const;

 private:
  std::map<std::string, std::string> hints_;
  std::vector<Decision> decisions_;
};

}  // namespace wingbeat::cpu
