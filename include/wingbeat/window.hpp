#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <wingbeat/types.hpp>

namespace wingbeat {

/// The taper on each segment of a signal: one of SciPy's windows, or the caller's own weights.
class WINGBEAT_API Window {
 public:
  /// One of `names()`, with its parameter after a colon: `hann`, `tukey:0.25`, `kaiser:8.6`.
  explicit Window(std::string_view spelling);
  /// These weights, which also fix the length of a segment.
  explicit Window(std::vector<double> weights);

  static std::vector<std::string> names();

  /// The form for filter design. A named window is otherwise periodic, as in SciPy's `get_window`.
  [[nodiscard]] Window symmetric() const;

  /// Nothing for a named window, which has any length.
  std::optional<Extent> length() const noexcept;
  std::vector<double> weights(Extent length) const;

 private:
  std::string name_;
  double parameter_ = 0;
  bool symmetric_ = false;
  std::vector<double> weights_;
};

}  // namespace wingbeat
