#pragma once

#include <cairo.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "plot/colours.hpp"
#include "plot/plot.hpp"

namespace wingbeat::plot {

enum class Format { png, svg, pdf };

/// Throws std::invalid_argument for a name with another ending.
Format format_of(const std::filesystem::path& path);

struct Point {
  double x;
  double y;
};

/// Down from the top left corner.
struct Box {
  double left;
  double top;
  double width;
  double height;

  double right() const { return left + width; }
  double bottom() const { return top + height; }
};

struct Lettering {
  double size = 12;
  /// The part of the text's length that lies before its anchor.
  double align = 0;
  bool bold = false;
  /// Reads upwards.
  bool turned = false;
};

/// A white page, and the few things that plots draw on it.
class Canvas {
 public:
  Canvas(Format format, Size size);
  Canvas(const Canvas&) = delete;
  Canvas& operator=(const Canvas&) = delete;
  ~Canvas() = default;

  Box page() const { return page_; }
  /// How many pixels of an image suit one unit of the page.
  int resolution() const { return format_ == Format::png ? 1 : 2; }

  void line(const std::vector<Point>& points, Colour colour, double width, bool dashed = false);
  void outline(const Box& box, Colour colour);
  void circle(Point centre, double radius, Colour colour, bool filled);
  /// Stretches the pixels, row-major from the top, over the box.
  void image(std::vector<Colour> pixels, int columns, const Box& box);
  /// The anchor is at the height of the middle of the capitals.
  void text(const std::string& words, Point anchor, const Lettering& lettering);
  double text_width(const std::string& words, const Lettering& lettering);

  void clip(const Box& box);
  void unclip();

  /// The file's bytes. Nothing can be drawn afterwards.
  std::string finish();
  void save(const std::filesystem::path& path);

 private:
  void use(Colour colour);
  void use(const Lettering& lettering);

  Format format_;
  Box page_;
  std::string bytes_;
  std::unique_ptr<cairo_surface_t, void (*)(cairo_surface_t*)> surface_;
  std::unique_ptr<cairo_t, void (*)(cairo_t*)> context_;
};

}  // namespace wingbeat::plot
