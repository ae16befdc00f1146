// One short line: by a straight-line kernel, or by the DFT's own sums.

#include <algorithm>

#include "core/text.hpp"
#include "cpu/steps/lines.hpp"
#include "cpu/steps/twiddles.hpp"

namespace wingbeat::cpu {
namespace {

class ShortLine final : public Step {
 public:
  ShortLine(const Kernels& kernels, ShortKernel kernel, const Transform& transform)
      : kernel_(kernel), transform_(transform), kernels_(kernels) {}

  void run(Place in, Place out, Byte* /*scratch*/) const override { run_alone(in.re, out.re); }
  void run_alone(Byte* in, Byte* out) const { kernel_(in, out, 1, 0, 0, transform_.scale); }
  Shortcut shortcut() const override { return shortcut_to(this); }

  Trips trips() const override {
    return {trip_of(transform_, kernels_, 1,
                    core::concat("the whole line in ", kernels_.name, " registers"))};
  }

 private:
  ShortKernel kernel_;
  Transform transform_;
  const Kernels& kernels_;
};

class Direct final : public Step {
 public:
  Direct(const Kernels& kernels, const Transform& transform)
      : kernels_(kernels),
        transform_(transform),
        kernel_(transform.kind == Kind::r2c ? kernels.direct_r2c : kernels.direct_c2r) {
    if (transform.kind == Kind::c2c) kernel_ = kernels.direct_c2c;
    const Extent half = transform.length / 2;
    const Extent lanes = kernels.lanes;
    const Roots roots(kernels, transform.length, transform.sign);
    matrix_ = Memory(half * core::round_up(half, lanes) * kernels.complex_bytes);
    Byte* next = matrix_.data();
    for (Extent j = 1; j <= half; ++j) {
      for (Extent k = 0; k < half; k += lanes) {
        const Extent first = 1 + std::min(k, half - lanes);
        for (Extent bin = first; bin < first + lanes; ++bin) {
          const Extent power = j * bin % transform.length;
          // Half a turn is written as exactly -1, so that the Nyquist bin of a real line is real.
          next = 2 * power == transform.length ? roots.write(next, 0, -transform.scale)
                                               : roots.write(next, power, transform.scale);
        }
      }
    }
    set_bytes(0, matrix_.size());
  }

  void run(Place in, Place out, Byte* /*scratch*/) const override {
    kernel_(in.re, out.re, transform_.length, matrix_.data(), transform_.scale);
  }

  Trips trips() const override {
    return {trip_of(transform_, kernels_, 1, core::concat("direct sums in ", kernels_.name))};
  }

 private:
  const Kernels& kernels_;
  Transform transform_;
  DirectKernel kernel_;
  Memory matrix_;
};

}  // namespace

StepPointer make_short_line(const Kernels& kernels, ShortKernel kernel,
                            const Transform& transform) {
  return std::make_unique<ShortLine>(kernels, kernel, transform);
}

StepPointer make_direct(const Kernels& kernels, const Transform& transform) {
  return std::make_unique<Direct>(kernels, transform);
}

}  // namespace wingbeat::cpu
