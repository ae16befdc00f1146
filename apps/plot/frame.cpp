#include "plot/frame.hpp"

#include <algorithm>
#include <cmath>

namespace wingbeat::plot {
namespace {

constexpr double page_margin = 12;
constexpr double label_room = 22;
constexpr double least_side = 16;

/// The middle of a pixel, where a thin line is sharp.
double sharp(double coordinate) { return std::floor(coordinate) + 0.5; }

/// Cairo's coordinates have 24 bits, so a point far outside the area is drawn nearer.
double within_reach(double position) { return std::clamp(position, -200.0, 200.0); }

}  // namespace

Box draw_title(Canvas& canvas, const std::string& title) {
  const Box page = canvas.page();
  const double top = title.empty() ? page_margin + 4 : page_margin + 28;
  const Box room{page_margin, top, page.width - 2 * page_margin, page.height - top - page_margin};
  Lettering lettering{.size = 15, .align = 0.5, .bold = true};
  while (lettering.size > 7 && canvas.text_width(title, lettering) > room.width) --lettering.size;
  canvas.text(title, {page.width / 2, page_margin + 9}, lettering);
  return room;
}

std::vector<Tick> upright_ticks(const Ruler& ruler, double height) {
  return ruler.ticks(static_cast<int>(height / 42));
}

double widest_text(Canvas& canvas, const std::vector<Tick>& ticks) {
  double widest = 0;
  for (const auto& tick : ticks) {
    widest = std::max(widest, canvas.text_width(tick.text, {.size = tick_size}));
  }
  return widest;
}

Frame::Frame(Canvas& canvas, Ruler x, Ruler y, const Box& room, bool y_downwards)
    : canvas_(canvas), x_(std::move(x)), y_(std::move(y)), y_downwards_(y_downwards), area_(room) {
  area_.height = std::floor(std::max(least_side, room.height - 22 - label_room));
  const double left = std::ceil(widest_text(canvas, y_ticks()) + 2 * tick_length + label_room);
  area_.left += left;
  // The last tick's text may reach past the corner.
  area_.width = std::floor(std::max(least_side, room.width - left - 14));
}

void Frame::keep_aspect(double aspect) {
  const double width =
      std::round(std::clamp(area_.height * aspect, least_side, std::max(least_side, area_.width)));
  const double height =
      std::round(std::clamp(area_.width / aspect, least_side, std::max(least_side, area_.height)));
  area_ = {area_.left + std::floor((area_.width - width) / 2),
           area_.top + std::floor((area_.height - height) / 2), width, height};
}

double Frame::across(double x) const {
  return area_.left + within_reach(x_.position(x)) * area_.width;
}

double Frame::down(double y) const {
  const double position = within_reach(y_.position(y));
  return area_.top + (y_downwards_ ? position : 1 - position) * area_.height;
}

std::vector<Tick> Frame::x_ticks() const {
  const double widest = widest_text(canvas_, x_.ticks(static_cast<int>(area_.width / 70)));
  return x_.ticks(static_cast<int>(area_.width / std::max(70.0, widest + 16)));
}

std::vector<Tick> Frame::y_ticks() const { return upright_ticks(y_, area_.height); }

void Frame::draw_grid() const {
  for (const bool minor : {true, false}) {
    const Colour colour = minor ? minor_grid : major_grid;
    for (const auto& tick : x_ticks()) {
      const double x = sharp(across(tick.value));
      if (tick.text.empty() == minor)
        canvas_.line({{x, area_.top}, {x, area_.bottom()}}, colour, 1);
    }
    for (const auto& tick : y_ticks()) {
      const double y = sharp(down(tick.value));
      if (tick.text.empty() == minor)
        canvas_.line({{area_.left, y}, {area_.right(), y}}, colour, 1);
    }
  }
}

void Frame::draw_axes() const {
  const auto length = [](const Tick& tick) { return tick.text.empty() ? 2.5 : tick_length + 1; };
  canvas_.outline(area_, ink);
  for (const auto& tick : x_ticks()) {
    const double x = sharp(across(tick.value));
    canvas_.line({{x, area_.bottom()}, {x, area_.bottom() + length(tick)}}, ink, 1);
    canvas_.text(tick.text, {x, area_.bottom() + 15}, {.size = tick_size, .align = 0.5});
  }
  const auto upright = y_ticks();
  for (const auto& tick : upright) {
    const double y = sharp(down(tick.value));
    canvas_.line({{area_.left - length(tick), y}, {area_.left, y}}, ink, 1);
    canvas_.text(tick.text, {area_.left - 2 * tick_length, y}, {.size = tick_size, .align = 1});
  }
  canvas_.text(x_.label(), {area_.left + area_.width / 2, area_.bottom() + 35},
               {.size = label_size, .align = 0.5});
  const double label_x = area_.left - 2 * tick_length - widest_text(canvas_, upright) - 15;
  canvas_.text(y_.label(), {label_x, area_.top + area_.height / 2},
               {.size = label_size, .align = 0.5, .turned = true});
}

}  // namespace wingbeat::plot
