#include "cuda/system/nvrtc.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <wingbeat/error.hpp>

#include "cuda/embedded_headers.hpp"
#include "cuda/instant/variant.hpp"

namespace wingbeat::cuda {
namespace {

constexpr const char* kernel = R"(extern "C" __global__ void trip(float* x) { x[0] = 1; })";

class Compiler : public testing::Test {
 protected:
  void SetUp() override {
    try {
      path = find_nvrtc();
    } catch (const DeviceError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  std::string path;
};

// It comes first, since a library that is loaded stays so.
TEST_F(Compiler, IsNamedWithoutBeingLoaded) {
  const auto is_loaded = [&] { return dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr; };
  if (is_loaded()) GTEST_SKIP() << "NVRTC is loaded already";
  EXPECT_NE(Nvrtc(path).identity().find(embedded_headers_digest()), std::string::npos);
  EXPECT_FALSE(is_loaded());
}

TEST_F(Compiler, MakesACubinAgainstEveryEmbeddedHeader) {
  std::string text;
  for (const EmbeddedHeader& header : embedded_headers()) {
    text.append("#include \"").append(header.name).append("\"\n");
  }
  const Nvrtc::Output output = Nvrtc(path).compile(text + kernel, 75);
  EXPECT_TRUE(output.image.starts_with("\177ELF"));
  EXPECT_EQ(output.log, "");
}

// The emulator sees none of their assembly, which differs with the precision and from sm_80 on.
TEST_F(Compiler, MakesInstantKernelsThatDoNotSpill) {
  for (const auto& [variant, architecture] :
       {std::pair{instant::Variant{Precision::f32, Pass::forward}, 75},
        std::pair{instant::Variant{Precision::f64, Pass::backward}, 90}}) {
    const std::string log =
        Nvrtc(path).compile(variant.text(), architecture, {"--ptxas-options=-v"}).log;
    EXPECT_NE(log.find(" 0 bytes spill stores"), std::string::npos) << log;
  }
}

TEST_F(Compiler, MakesPtxForAnArchitectureThatIsNewerThanItself) {
  EXPECT_NE(Nvrtc(path).compile(kernel, 990).image.find(".entry trip"), std::string::npos);
}

}  // namespace
}  // namespace wingbeat::cuda
