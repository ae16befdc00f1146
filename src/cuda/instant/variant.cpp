#include "cuda/instant/variant.hpp"

#include "core/text.hpp"

namespace wingbeat::cuda::instant {

std::string Variant::text() const {
  const char* pass_name = pass == Pass::forward    ? "forward"
                          : pass == Pass::backward ? "backward"
                                                   : "convolve";
  return core::concat(
      "#include \"cuda/kernels/instant.hpp\"\n"
      "using namespace wingbeat::cuda;\n"
      "extern \"C\" __global__ void __launch_bounds__(",
      most_threads(),
      ", 1)\n"
      "trip(const __grid_constant__ instant::Script script) {\n"
      "  instant::wk::follow_previous_kernel();\n"
      "  instant::Interpreter<",
      precision == Precision::f32 ? "float" : "double", ", Pass::", pass_name,
      wide ? ", true" : ", false", ">(script).run();\n}\n");
}

int Variant::most_threads() const {
  if (precision == Precision::f32) return wide ? 640 : 1024;
  return wide ? 384 : 512;
}

}  // namespace wingbeat::cuda::instant
