#include <wingbeat/wisdom.hpp>

#include "compat/fftw/fixture.hpp"

extern "C" {
void dfftw_export_wisdom_(void (*write_char)(char*, void*, std::size_t), void* data);
void dfftw_import_wisdom_(int* success, void (*read_char)(int*, void*), void* data);
}

namespace wingbeat::test {
namespace {

using Wisdom = DropInTest;

/// In the form of FFTW's, with made-up numbers. The preloaded program tries the real thing.
std::string fftws(const std::string& entries, const char* build = "#x1") {
  return "(fftw-3.3.10 fftw_wisdom " + std::string(build) + " #x2 #x3 #x4\n" + entries + ")\n";
}

std::string exported() { return taken(fftw_export_wisdom_to_string()); }

bool imports(const std::string& text) { return fftw_import_wisdom_from_string(text.c_str()) == 1; }

bool knows(int length, unsigned rigor) {
  return Impulse(length).plan(rigor | FFTW_WISDOM_ONLY) != nullptr;
}

void write_file(const std::string& path, const std::string& text) {
  std::FILE* file = std::fopen(path.c_str(), "w");
  ASSERT_NE(file, nullptr);
  std::fputs(text.c_str(), file);
  std::fclose(file);
}

int next_character(void* data) {
  const char*& place = *static_cast<const char**>(data);
  return *place == 0 ? EOF : *place++;
}

TEST_F(Wisdom, OnlyGivesWhatWasPlannedWithAsMuchRigor) {
  EXPECT_FALSE(knows(48, FFTW_ESTIMATE));
  Impulse(48).plan(FFTW_MEASURE);
  EXPECT_TRUE(knows(48, FFTW_ESTIMATE) && knows(48, FFTW_MEASURE));
  EXPECT_FALSE(knows(48, FFTW_PATIENT) || knows(52, FFTW_ESTIMATE));
  Impulse(48).plan(FFTW_PATIENT);
  Impulse(48).plan(FFTW_ESTIMATE);
  EXPECT_TRUE(knows(48, FFTW_PATIENT));
  EXPECT_FALSE(knows(48, FFTW_EXHAUSTIVE));
  fftwf_forget_wisdom();
  EXPECT_TRUE(knows(48, FFTW_PATIENT));
  fftw_forget_wisdom();
  EXPECT_FALSE(knows(48, FFTW_ESTIMATE));
}

TEST_F(Wisdom, ComesBackThroughEveryMedium) {
  const std::string recipe = taken(fftw_sprint_plan(Impulse(360).plan(FFTW_PATIENT).get()));
  const std::string text = exported();
  const auto restores = [&](const auto& import) {
    fftw_cleanup();
    wingbeat::forget_wisdom();
    EXPECT_EQ(import(), 1);
    EXPECT_EQ(taken(fftw_sprint_plan(Impulse(360).plan(FFTW_PATIENT | FFTW_WISDOM_ONLY).get())),
              recipe);
    EXPECT_EQ(exported(), text);
  };
  restores([&] { return fftw_import_wisdom_from_string((" \n" + text + "more").c_str()); });

  ASSERT_EQ(fftw_export_wisdom_to_filename(path.c_str()), 1);
  restores([&] { return fftw_import_wisdom_from_filename(path.c_str()); });

  std::FILE* file = std::tmpfile();
  ASSERT_NE(file, nullptr);
  fftw_export_wisdom_to_file(file);
  ASSERT_EQ(std::fseek(file, 0, SEEK_SET), 0);
  restores([&] { return fftw_import_wisdom_from_file(file); });
  std::fclose(file);

  std::string written;
  fftw_export_wisdom([](char c, void* data) { *static_cast<std::string*>(data) += c; }, &written);
  dfftw_export_wisdom_(
      [](char* c, void* data, std::size_t length) {
        static_cast<std::string*>(data)->append(c, length);
      },
      &written);
  const char* place = written.c_str();
  restores([&] { return fftw_import_wisdom(next_character, &place); });
  restores([&] {
    int success = 0;
    dfftw_import_wisdom_(
        &success, [](int* c, void* data) { *c = next_character(data); }, &place);
    return success;
  });
}

TEST_F(Wisdom, OfVersion1StaysReadable) {
  wingbeat::forget_wisdom();
  ASSERT_EQ(fftw_import_wisdom_from_filename(WINGBEAT_TEST_FOLDER "/wisdom-v1.txt"), 1);
  EXPECT_EQ(exported(), contents_of(WINGBEAT_TEST_FOLDER "/wisdom-v1.txt"));
  wingbeat::forget_wisdom();
}

TEST_F(Wisdom, ThatIsDamagedOrForeignAddsNothing) {
  Impulse(48).plan(FFTW_MEASURE);
  const std::string whole = exported();
  fftw_forget_wisdom();
  const std::string empty = exported();
  for (std::size_t length = 0; length + 1 < whole.size(); ++length) {
    EXPECT_FALSE(imports(whole.substr(0, length))) << length;
  }
  for (const char* text : {"x", "()", "((", "(wingbeat-fftw-wisdom 2 f64)", "(\xff)",
                           "(wingbeat-fftw-wisdom 1 f32)", "(fftw-3.3.10 fftwf_wisdom #x1)"}) {
    EXPECT_FALSE(imports(text)) << text;
  }
  EXPECT_TRUE(
      imports("(wingbeat-fftw-wisdom 1 f64 () (plan x 1 y) (plan measure x y) (recipe %z%))"));
  EXPECT_EQ(exported(), empty);
  EXPECT_EQ(fftw_import_wisdom_from_string(nullptr), 0);
  EXPECT_EQ(fftw_import_wisdom_from_filename(path.c_str()), 0);
  EXPECT_EQ(fftw_import_wisdom_from_filename(testing::TempDir().c_str()), 0);
  EXPECT_EQ(fftw_export_wisdom_to_filename((path + "/absent").c_str()), 0);
}

TEST_F(Wisdom, OfFftwIsCarriedAheadOfOurs) {
  const std::string ours = exported();
  const std::string two = fftws("  (a #x5)\n") + fftws("  (b #x6)\n");
  const char* place = two.c_str();
  EXPECT_EQ(fftw_import_wisdom(next_character, &place), 1);
  EXPECT_EQ(place[-1], ')');
  EXPECT_EQ(fftw_import_wisdom(next_character, &place), 1);
  EXPECT_EQ(exported(), fftws("  (a #x5)\n  (b #x6)\n\t") + ours);
  EXPECT_TRUE(imports(fftws("  (c #x7)\n", "#x9")));
  EXPECT_TRUE(imports(fftws("", "#x8")));
  EXPECT_EQ(exported(), fftws("  (c #x7)\n\t", "#x9") + ours);
}

TEST_F(Wisdom, OfFftwIsTakenToCoverEveryProblem) {
  EXPECT_TRUE(imports(fftws("")));
  EXPECT_FALSE(knows(48, FFTW_MEASURE));
  EXPECT_TRUE(imports(fftws("  (a #x5)\n")));
  EXPECT_TRUE(knows(48, FFTW_EXHAUSTIVE));
  EXPECT_FALSE(holds(exported(), "(plan"));
}

TEST_F(Wisdom, OfFftwSurvivesInAFileThatIsOverwritten) {
  write_file(path, fftws("  (a #x5)\n"));
  Impulse(48).plan(FFTW_MEASURE);
  for (int time = 0; time < 2; ++time) {
    ASSERT_EQ(fftw_export_wisdom_to_filename(path.c_str()), 1);
    EXPECT_EQ(contents_of(path), fftws("  (a #x5)\n\t") + exported());
  }
}

}  // namespace
}  // namespace wingbeat::test
