// Real lines through other transforms: an even length as a complex transform of half the length
// (Cooley, Lewis and Welch 1970), and a c2r of odd length as a Hartley transform (Bracewell 1983).

#include <algorithm>
#include <utility>

#include "cpu/steps/lines.hpp"
#include "cpu/steps/twiddles.hpp"

namespace wingbeat::cpu {
namespace {

using core::Buffer;

class HalfLength final : public Step {
 public:
  HalfLength(const Kernels& kernels, const Transform& transform, StepPointer half, Team team,
             bool in_output)
      : kernels_(kernels),
        half_(std::move(half)),
        to_half_(half_->shortcut()),
        team_(team),
        transform_(transform) {
    // A long line is cut into pieces that share one table, each with a factor of its own.
    const Extent pairs = transform.length / 4 + 1;
    const Extent longest = core::round_up(caches().l2 / 8 / kernels.complex_bytes, kernels.lanes);
    piece_ = pairs <= 2 * longest ? pairs : longest;
    pieces_ = core::ceil_div(pairs, piece_);
    Transform rest = transform;
    if (transform.kind == Kind::r2c) rest.scale *= 2;
    twiddles_ = mirror_twiddles(kernels, rest, piece_ + kernels.lanes);
    mirror_ = mirror_of(rest, twiddles_);
    if (pieces_ > 1) {
      const Roots roots(kernels, transform.length, transform.sign);
      factors_ = Memory(pieces_ * kernels.complex_bytes);
      Byte* next = factors_.data();
      for (Extent i = 0; i < pieces_; ++i) next = roots.write(next, i * piece_);
    }
    if (mirror_.to_real && !in_output) {
      line_bytes_ = core::round_up(transform.input_bytes(kernels), cache_line);
    }
    set_bytes(line_bytes_ + half_->scratch_bytes(),
              half_->table_bytes() + twiddles_.size() + factors_.size());
  }

  void run(Place in, Place out, Byte* scratch) const override {
    if (mirror_.to_real) {
      Byte* line = line_bytes_ > 0 ? scratch : out.re;
      mirror(in.re, line);
      half_->run(line, out, scratch + line_bytes_);
    } else {
      half_->run(in, out, scratch);
      mirror(out.re, out.re);
    }
  }

  void run_alone(Byte* in, Byte* out) const {
    to_half_(in, out);
    kernels_.mirror_line(mirror_, out, out);
  }
  Shortcut shortcut() const override {
    return to_half_ && !mirror_.to_real && pieces_ == 1 ? shortcut_to(this) : Shortcut{};
  }

  Trips trips() const override {
    core::Trip pairs = trip_of(transform_, kernels_, 1, "bins paired with their mirror images");
    Trips all;
    if (mirror_.to_real) {
      pairs.target = line_bytes_ > 0 ? Buffer::workspace : Buffer::output;
      all.push_back(pairs);
      append(all, half_->trips(), pairs.target, Buffer::output);
    } else {
      pairs.source = Buffer::output;
      all = half_->trips();
      all.push_back(pairs);
    }
    for (core::Trip& trip : all) trip.work = pairs.work;
    return fuse_in_cache(all);
  }

 private:
  void mirror(const Byte* in, Byte* out) const {
    if (pieces_ == 1) return kernels_.mirror_line(mirror_, in, out);
    team_.share(pieces_, nullptr, 0, [&](Extent first, Extent last, Byte* /*scratch*/) {
      Mirror piece = mirror_;
      for (Extent i = first; i < last; ++i) {
        piece.first = i * piece_;
        piece.last = std::min<Extent>(mirror_.last, piece.first + piece_);
        piece.factor = i == 0 ? nullptr : factors_.data() + i * kernels_.complex_bytes;
        kernels_.mirror_line(piece, in, out);
      }
    });
  }

  const Kernels& kernels_;
  StepPointer half_;
  Shortcut to_half_;
  Mirror mirror_;
  Extent pieces_;
  Extent piece_;
  Index line_bytes_ = 0;
  Team team_;
  Transform transform_;
  Memory twiddles_;
  Memory factors_;
};

class Hartley final : public Step {
 public:
  Hartley(const Kernels& kernels, const Transform& transform, StepPointer r2c)
      : kernels_(kernels),
        transform_(transform),
        r2c_(std::move(r2c)),
        line_bytes_(core::round_up(transform.input_bytes(kernels), cache_line)) {
    set_bytes(2 * line_bytes_ + r2c_->scratch_bytes(), r2c_->table_bytes());
  }

  void run(Place in, Place out, Byte* scratch) const override {
    Byte* bins = scratch + line_bytes_;
    kernels_.hartley(in.re, scratch, transform_.length, 1);
    r2c_->run(scratch, bins, bins + line_bytes_);
    kernels_.hartley(bins, out.re, transform_.length, transform_.sign);
  }

  Trips trips() const override {
    const core::Trip fold = trip_of(transform_, kernels_, 1, "bins to Hartley form");
    Trips all;
    append(all, {fold}, Buffer::input, Buffer::workspace);
    append(all, r2c_->trips(), Buffer::workspace, Buffer::workspace);
    append(all, {fold}, Buffer::workspace, Buffer::output);
    for (core::Trip& trip : all) trip.work = fold.work;
    return fuse_in_cache(all);
  }

 private:
  const Kernels& kernels_;
  Transform transform_;
  StepPointer r2c_;
  Index line_bytes_;
};

/// An r2c transform takes half of each sum and difference.
double mirror_scale(const Transform& transform) {
  return transform.kind == Kind::r2c ? transform.scale / 2 : transform.scale;
}

}  // namespace

Memory mirror_twiddles(const Kernels& kernels, const Transform& transform, Extent count) {
  const Roots roots(kernels, transform.length, transform.sign);
  const std::complex<double> factor(
      0, (transform.kind == Kind::r2c ? -1 : 1) * mirror_scale(transform));
  Memory twiddles(count * kernels.complex_bytes);
  Byte* next = twiddles.data();
  for (Extent k = 0; k < count; ++k) next = roots.write(next, k, factor);
  return twiddles;
}

Mirror mirror_of(const Transform& transform, const Memory& twiddles) {
  return {.half_length = transform.length / 2,
          .twiddles = twiddles.data(),
          .last = transform.length / 4 + 1,
          .scale = mirror_scale(transform),
          .to_real = transform.kind == Kind::c2r};
}

StepPointer make_half_length(const Kernels& kernels, const Transform& transform, StepPointer half,
                             Team team, bool in_output) {
  return std::make_unique<HalfLength>(kernels, transform, std::move(half), team, in_output);
}

StepPointer make_hartley(const Kernels& kernels, const Transform& transform, StepPointer r2c) {
  return std::make_unique<Hartley>(kernels, transform, std::move(r2c));
}

}  // namespace wingbeat::cpu
