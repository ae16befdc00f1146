#include "plan/wisdom.hpp"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <utility>

#include <wingbeat/wisdom.hpp>

#include "plan/file.hpp"
#include "support/check.hpp"
#include "support/errors.hpp"

namespace wingbeat::test {
namespace {

/// A program that is nothing but its choice.
struct ChosenProgram : core::Program {
  explicit ChosenProgram(std::string its_choice) : choice(std::move(its_choice)) {}
  core::Recipe recipe() const override { return {"", {}, 0, choice}; }
  std::size_t workspace_bytes() const noexcept override { return 0; }
  std::size_t table_bytes() const noexcept override { return 0; }
  bool overwrites_input() const noexcept override { return false; }
  void run(const core::Operand&, const core::Operand&, std::byte*, Stream) const override {}

  std::string choice;
};

/// Follows any hint, and otherwise says how it chose.
struct ObedientEngine : core::Engine {
  DeviceInfo info() const override { return {}; }
  std::string fingerprint(const PlanOptions&) const override { return name; }
  std::shared_ptr<const core::Program> plan(const core::Geometry&,
                                            const core::Planning& planning) const override {
    const char* own = planning.options.effort == Effort::measure ? "measured" : "estimated";
    return std::make_shared<ChosenProgram>(planning.hint.empty() ? own : planning.hint);
  }
  void execute(const core::Program&, const core::Call&) const override {}
  void release_memory() const override {}

  std::string name = "here";
};

class Wisdom : public testing::Test {
 protected:
  void SetUp() override {
    forget_wisdom();
    std::filesystem::create_directory(folder);
  }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::string choice(const char* spelling, Effort effort = Effort::estimate) const {
    const Problem problem = Problem::parse(spelling);
    const core::Geometry geometry = core::lay_out(problem).geometry;
    return plan::plan_with_wisdom(engine, problem, geometry, {.effort = effort})->recipe().choice;
  }

  ObedientEngine engine;
  const std::string folder = testing::TempDir() + "wingbeat-wisdom-" + std::to_string(getpid());
  const std::string path = folder + "/wisdom";
  const std::string version_1 = plan::read_file("wisdom-v1.txt");
};

TEST_F(Wisdom, KeepsOnlyWhatWasMeasured) {
  choice("c2c:f32:64");
  EXPECT_EQ(export_wisdom(), "wingbeat-wisdom 1\n");
  choice("c2c:f32:64", Effort::measure);
  EXPECT_EQ(choice("c2c:f32:64"), "measured");
  EXPECT_EQ(choice("c2c:f32:64", Effort::instant), "estimated");
  forget_wisdom();
  EXPECT_EQ(choice("c2c:f32:64"), "estimated");
}

TEST_F(Wisdom, ServesEverySpellingOfAProblemAndNoOther) {
  choice("c2c:f32:64", Effort::measure);
  EXPECT_EQ(choice("c2c:f32:64:axes=-1:norm=ortho:istrides=1:odist=99"), "measured");
  EXPECT_EQ(choice("c2c:f32:64:istrides=2"), "estimated");
  EXPECT_EQ(choice("c2c:f64:64"), "estimated");
  engine.name = "elsewhere";
  EXPECT_EQ(choice("c2c:f32:64"), "estimated");
}

// The file is as the first release wrote it, and is never edited.
TEST_F(Wisdom, OfVersion1LoadsWhole) {
  const WisdomReport report = load_wisdom("wisdom-v1.txt");
  EXPECT_EQ(report.loaded, 3U);
  EXPECT_EQ(report.ignored, 0U);
  EXPECT_EQ(choice("c2c:f32:64"), "radix=8");
  EXPECT_EQ(choice("r2c:f64:30x20:b3:axes=1,0:istrides=1,30"), "split=5x6,tile=16");
  EXPECT_EQ(export_wisdom(), version_1);
}

TEST_F(Wisdom, LosesOnlyItsDamagedLines) {
  for (std::size_t position = 0; position < version_1.size(); ++position) {
    for (const char damage : {'\0', '\n', '7', '\xff'}) {
      std::string text = version_1;
      text[position] = damage;
      forget_wisdom();
      const WisdomReport report = import_wisdom(text);
      // A damaged line break joins two lines, and a damaged version may name a later one.
      if (!text.starts_with("wingbeat-wisdom 7")) {
        EXPECT_GE(report.loaded, version_1[position] == '\n' ? 1U : 2U) << position;
      }
      const std::string found = choice("c2c:f32:64");
      EXPECT_TRUE(found == "radix=8" || found == "estimated") << found;
    }
  }
}

TEST_F(Wisdom, CutShortGivesNoPartialEntry) {
  const WisdomReport report = import_wisdom(version_1.substr(0, version_1.size() - 2));
  EXPECT_EQ(report.loaded, 2U);
  EXPECT_EQ(report.ignored, 1U);
}

TEST_F(Wisdom, IsAddedToItsFile) {
  std::ofstream(path) << version_1;
  choice("c2c:f32:64", Effort::measure);
  choice("c2c:f32:128", Effort::measure);
  std::filesystem::create_symlink(path, folder + "/link");
  save_wisdom(folder + "/link");
  forget_wisdom();
  EXPECT_EQ(load_wisdom(path).loaded, 4U);
  EXPECT_EQ(choice("c2c:f32:64"), "measured");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder), {}), 2);
}

TEST_F(Wisdom, NeverReplacesAFileThatItCannotKeep) {
  for (const char* text : {"wingbeat-wisdom 2\nsomething new\n", "someone's notes\n"}) {
    std::ofstream(path) << text;
    EXPECT_EQ(load_wisdom(path).ignored, 1U);
    EXPECT_TRUE(fails_with<IoError>("save to another file", [&] { save_wisdom(path); }));
    EXPECT_EQ(plan::read_file(path), text);
  }
}

TEST_F(Wisdom, NamesAPathThatCannotBeUsed) {
  EXPECT_TRUE(fails_with<IoError>(path, [&] { load_wisdom(path); }));
  EXPECT_TRUE(fails_with<IoError>("not a regular file", [&] { load_wisdom(folder); }));
  EXPECT_TRUE(fails_with<IoError>("not a regular file", [&] { save_wisdom(folder); }));
  EXPECT_TRUE(fails_with<IoError>("cannot write", [&] { save_wisdom(path + "/below"); }));
}

TEST_F(Wisdom, FromTheCpuEngineGivesItsRecipeAgain) {
  const Problem problem = Problem::c2c<float>({1920}).batch(4);
  const Plan measured(problem, {.effort = Effort::measure});
  save_wisdom(path);
  forget_wisdom();
  EXPECT_EQ(load_wisdom(path).loaded, 1U);
  EXPECT_EQ(Plan(problem).explain(), measured.explain());
  Target target;
  EXPECT_TRUE(check(target, problem));
}

}  // namespace
}  // namespace wingbeat::test
