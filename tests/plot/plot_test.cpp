#include "plot/plot.hpp"

#include <cairo.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <fstream>
#include <limits>

#include "plot/axis.hpp"
#include "plot/colours.hpp"

namespace wingbeat::plot {
namespace {

namespace fs = std::filesystem;

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

std::string tick_texts(Scale scale, double low, double high, int most) {
  std::string texts;
  for (const auto& tick : Ruler({.scale = scale}, {low, high}, 0).ticks(most)) {
    if (!tick.text.empty()) texts += tick.text + "|";
  }
  return texts;
}

TEST(Ticks, AreRoundNumbers) {
  EXPECT_EQ(tick_texts(Scale::linear, -0.25, 0.65, 5), "-0.2|0.0|0.2|0.4|0.6|");
  EXPECT_EQ(tick_texts(Scale::linear, 0, 24000, 5), "0|5000|10000|15000|20000|");
  EXPECT_EQ(tick_texts(Scale::linear, 0, 2e-21, 2), "0|1e-21|2e-21|");
  EXPECT_EQ(tick_texts(Scale::log10, 1e-47, 1e-41, 3), "10⁻⁴⁶|10⁻⁴⁴|10⁻⁴²|");
  EXPECT_EQ(tick_texts(Scale::log10, 1, 20, 8), "1|2|5|10|20|");
  EXPECT_EQ(tick_texts(Scale::log2, 16, 256, 2), "2⁴|2⁶|2⁸|");
  EXPECT_EQ(tick_texts(Scale::bytes, 512, 2048, 4), "512 B|1 KiB|2 KiB|");
}

TEST(Ruler, GivesRoomToOneValueOrNone) {
  for (const Scale scale : {Scale::linear, Scale::log10, Scale::bytes}) {
    for (const double value : {1e-300, 1e-47, 1.0, 1e300}) {
      const Ruler ruler({.scale = scale}, {value, value}, 0.05);
      EXPECT_NEAR(ruler.position(value), 0.5, 1e-6) << value;
      EXPECT_FALSE(ruler.ticks(8).empty()) << value;
    }
    EXPECT_FALSE(Ruler({.scale = scale}, {}, 0).ticks(8).empty());
  }
  EXPECT_THROW(Ruler({.min = 2, .max = 1}, {}, 0), std::invalid_argument);
}

TEST(Viridis, GrowsLighter) {
  double last = 0;
  for (int i = 0; i <= 32; ++i) {
    const Colour c = viridis(i / 32.0);
    const double luma = 0.2126 * (c >> 16U) + 0.7152 * (c >> 8U & 255U) + 0.0722 * (c & 255U);
    EXPECT_GT(luma, last);
    last = luma;
  }
}

class Drawing : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder_); }
  void TearDown() override { fs::remove_all(folder_); }

  /// The highest row that holds a pixel for which `wanted` is true, left of `width`; or else -1.
  template <class Wanted>
  int first_row(const Wanted& wanted, int width) const {
    cairo_surface_t* image = cairo_image_surface_create_from_png(png_.c_str());
    const auto* pixels = reinterpret_cast<const Colour*>(cairo_image_surface_get_data(image));
    const int pitch = cairo_image_surface_get_stride(image) / 4;
    int found = -1;
    for (int y = cairo_image_surface_get_height(image) - 1; y >= 0; --y) {
      for (int x = 0; x < width; ++x) found = wanted(pixels[y * pitch + x] & 0xffffffU) ? y : found;
    }
    cairo_surface_destroy(image);
    return found;
  }

  int first_row_of(Colour colour) const {
    return first_row([&](Colour pixel) { return pixel == colour; }, 700);
  }

  fs::path folder_ = fs::temp_directory_path() / ("wingbeat-plot-" + std::to_string(getpid()));
  fs::path png_ = folder_ / "plot.png";
};

TEST_F(Drawing, WritesTheFormatOfTheEnding) {
  const LinePlot lines{.title = "t", .series = {{"a", {1, 2}, {3, 4}}}};
  const HeatMap map{.rows = 1, .columns = 2, .values = {1, 2}};
  for (const auto& [name, magic] :
       {std::pair("a.PNG", "\x89PNG"), {"a.svg", "<?xm"}, {"a.pdf", "%PDF"}}) {
    save(lines, folder_ / name);
    save(map, folder_ / (std::string("map-") + name));
    for (const char* prefix : {"", "map-"}) {
      std::string start(4, ' ');
      std::ifstream(folder_ / (std::string(prefix) + name)).read(start.data(), 4);
      EXPECT_EQ(start, magic);
    }
  }
}

TEST_F(Drawing, KeepsOnePeakAmongManyPoints) {
  Series series;
  for (int i = 0; i < 200000; ++i) {
    series.x.push_back(i);
    series.y.push_back(i == 77777 ? 1 : 0);
  }
  const LinePlot plot{.series = {series}};
  save(plot, png_);
  const int top = first_row([](Colour c) { return (c & 255U) > (c >> 16U) + 30; }, 700);
  EXPECT_GT(top, 0);
  EXPECT_LT(top, 60);
  EXPECT_LT(to_svg(plot).size(), 500000U);
}

TEST_F(Drawing, KeepsOneBrightCellAmongMany) {
  HeatMap map{.rows = 2000, .columns = 2000, .values = std::vector<float>(4000000)};
  map.values[1900 * 2000 + 333] = 1;
  save(map, png_);
  EXPECT_GT(first_row_of(viridis(1)), 0);
  EXPECT_LT(first_row_of(viridis(1)), 100);
  map.y_downwards = true;
  save(map, png_);
  EXPECT_GT(first_row_of(viridis(1)), 400);
}

TEST_F(Drawing, ShowsNanAsGreyAndInfinityAsAnEndColour) {
  constexpr float endless = std::numeric_limits<float>::infinity();
  save(HeatMap{.rows = 3, .columns = 1, .values = {-endless, std::nanf(""), endless}}, png_);
  EXPECT_LT(first_row_of(viridis(1)), 100);
  EXPECT_GT(first_row_of(viridis(0)), 300);
  EXPECT_GT(first_row_of(missing), 0);
}

TEST_F(Drawing, TakesAnyTextAndAnyNumbers) {
  const std::string text = "<script>\xff\xc0\x80\xed\xa0\x80\n&";
  const LinePlot plot{
      .title = text,
      .y = {.label = text, .scale = Scale::log10},
      .series = {{text, {0, 1, 2, not_a_number, 1e308}, {0, -1, infinity, 1, 1}}, {"empty"}},
      .annotations = {{not_a_number, 1, text}}};
  const std::string svg = to_svg(plot);
  EXPECT_NE(svg.find("</svg>"), std::string::npos);
  EXPECT_EQ(svg.find("script"), std::string::npos);
}

TEST_F(Drawing, RefusesWhatItCannotDraw) {
  EXPECT_THROW(save(LinePlot{}, folder_ / "a.jpg"), std::invalid_argument);
  EXPECT_THROW(save(LinePlot{}, png_, {0, 500}), std::invalid_argument);
  EXPECT_THROW(save(LinePlot{.series = {{"a", {1, 2}, {3}}}}, png_), std::invalid_argument);
  EXPECT_THROW(save(HeatMap{.rows = 2, .columns = 2, .values = {1}}, png_), std::invalid_argument);
  EXPECT_THROW(save(LinePlot{}, folder_ / "absent/a.png"), std::runtime_error);
  EXPECT_TRUE(fs::is_empty(folder_));
}

}  // namespace
}  // namespace wingbeat::plot
