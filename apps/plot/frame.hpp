#pragma once

#include <string>

#include "plot/axis.hpp"
#include "plot/canvas.hpp"

namespace wingbeat::plot {

/// The title and the two axes, around an area for data.
class Frame {
 public:
  /// Takes the largest area that leaves room for the text inside `room`.
  Frame(Canvas& canvas, Ruler x, Ruler y, const Box& room, bool y_downwards = false);

  /// Shrinks the area about its centre, to this width over height.
  void keep_aspect(double aspect);

  const Box& area() const { return area_; }
  const Ruler& x() const { return x_; }
  const Ruler& y() const { return y_; }
  Point at(double x, double y) const { return {across(x), down(y)}; }

  void draw_grid() const;
  void draw_axes() const;

 private:
  double across(double x) const;
  double down(double y) const;
  std::vector<Tick> x_ticks() const;
  std::vector<Tick> y_ticks() const;

  Canvas& canvas_;
  Ruler x_;
  Ruler y_;
  bool y_downwards_;
  Box area_;
};

/// Draws the title, made smaller where it must be, and returns the page that is left.
Box draw_title(Canvas& canvas, const std::string& title);

/// The ticks for an upright axis of this height, and the width of their text.
std::vector<Tick> upright_ticks(const Ruler& ruler, double height);
double widest_text(Canvas& canvas, const std::vector<Tick>& ticks);

inline constexpr double tick_length = 4;
inline constexpr double tick_size = 12;
inline constexpr double label_size = 13;

}  // namespace wingbeat::plot
