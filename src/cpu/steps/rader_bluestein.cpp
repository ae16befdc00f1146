// Lengths with a large prime factor, as cyclic convolutions: of p - 1 points for a prime p (Rader
// 1968), and with a chirp for any length (Bluestein 1970). Both transforms of a convolution are the
// same forward one: a reversal or a conjugation in the steps around it makes it the inverse.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "core/text.hpp"
#include "cpu/steps/lines.hpp"
#include "cpu/steps/twiddles.hpp"

namespace wingbeat::cpu {
namespace {

using core::Buffer;
using Position = std::uint32_t;

/// Two lines of workspace, with the transform that goes from the first to the second. They are the
/// same line if it works in place.
class Convolution : public Step {
 public:
  Trips trips() const final {
    const auto pointwise = [&](const char* what) {
      return Trips{trip_of({.length = length_}, kernels_, 1, core::concat(name_, "'s ", what))};
    };
    Trips all;
    append(all, pointwise("load"), Buffer::input, Buffer::workspace);
    append(all, forward_->trips(), Buffer::workspace, Buffer::workspace);
    append(all, pointwise("product"), Buffer::workspace, Buffer::workspace);
    append(all, forward_->trips(), Buffer::workspace, Buffer::workspace);
    append(all, pointwise("store"), Buffer::workspace, Buffer::output);
    const core::Trip overall = trip_of(transform_, kernels_, 1, {});
    for (core::Trip& trip : all) trip.work = overall.work;
    all.front().bytes_read = overall.bytes_read;
    all.back().bytes_written = overall.bytes_written;
    return fuse_in_cache(all);
  }

 protected:
  Convolution(const char* name, const Kernels& kernels, const Transform& transform, Extent length,
              StepPointer forward, Team team, bool in_place)
      : name_(name),
        kernels_(kernels),
        transform_(transform),
        length_(length),
        line_bytes_(core::round_up((length + 1) * kernels.complex_bytes, cache_line)),
        second_(in_place ? 0 : line_bytes_),
        forward_(std::move(forward)),
        team_(team) {}

  const Kernels& kernels() const { return kernels_; }
  const Transform& transform() const { return transform_; }
  Extent length() const { return length_; }
  Byte* second_line(Byte* scratch) const { return scratch + second_; }

  void set_table_bytes(Index bytes) {
    set_bytes(second_ + line_bytes_ + forward_->scratch_bytes(), bytes + forward_->table_bytes());
  }

  void run_forward(Byte* scratch) const {
    forward_->run(scratch, scratch + second_, scratch + second_ + line_bytes_);
  }

  /// The transform of the line that `fill` writes.
  template <class Fill>
  Memory spectrum_of(const Fill& fill) const {
    const Workspace workspace(second_ + forward_->scratch_bytes());
    Memory spectrum(line_bytes_);
    Byte* line = second_ == 0 ? spectrum.data() : workspace.data();
    fill(line);
    forward_->run(line, spectrum.data(), workspace.data() + second_);
    return spectrum;
  }

  /// Calls `body(first, count)` on ranges that cover [0, total) and start on whole vectors.
  template <class Body>
  void share(Extent total, const Body& body) const {
    constexpr Extent piece = 1024;
    team_.share(core::ceil_div(total, piece), nullptr, 0, [&](Extent first, Extent last, Byte*) {
      body(first * piece, std::min(last * piece, total) - first * piece);
    });
  }

  void multiply(ProductKernel kernel, const Byte* in, const Memory& factors, Byte* out,
                Extent total) const {
    const Index size = kernels_.complex_bytes;
    const Index in_size = kernel == kernels_.real_product ? size / 2 : size;
    share(total, [&](Extent first, Extent count) {
      kernel(in + first * in_size, factors.data() + first * size, out + first * size, count);
    });
  }

  template <class Element>
  void gather(const Byte* in, const std::vector<Position>& positions, Byte* out) const {
    share(std::ssize(positions), [&](Extent first, Extent count) {
      const Position* position = positions.data() + first;
      const Byte* from = in;
      Byte* to = out + first * Index{sizeof(Element)};
#pragma GCC unroll 4
      for (Extent i = 0; i < count; ++i, to += sizeof(Element)) {
        std::memcpy(to, from + position[i] * sizeof(Element), sizeof(Element));
      }
    });
  }

 private:
  const char* name_;
  const Kernels& kernels_;
  Transform transform_;
  Extent length_;
  Index line_bytes_;
  Index second_;
  StepPointer forward_;
  Team team_;
};

std::vector<Position> generator_powers(Extent prime) {
  const Extent generator = core::primitive_root(prime);
  std::vector<Position> powers(static_cast<std::size_t>(prime - 1));
  // The power of half the order is -1.
  const std::size_t half = powers.size() / 2;
  Extent power = 1;
  for (std::size_t q = 0; q < half; ++q, power = power * generator % prime) {
    powers[q] = static_cast<Position>(power);
    powers[q + half] = static_cast<Position>(prime - power);
  }
  return powers;
}

template <class T>
class Rader final : public Convolution {
  using Complex = std::complex<T>;

 public:
  Rader(const Kernels& kernels, const Transform& transform, StepPointer forward, Team team,
        bool in_place)
      : Convolution("Rader", kernels, transform, transform.length - 1, std::move(forward), team,
                    in_place),
        powers_(generator_powers(transform.length)),
        logarithms_(powers_.size()) {
    for (Position q = 0; q < powers_.size(); ++q) {
      core::check_interrupt_at(q);
      logarithms_[powers_[q] - 1] = q;
    }
    spectrum_ = spectrum_of([&](Byte* line) {
      const Roots roots(kernels, transform.length, transform.sign);
      const double factor = transform.scale / static_cast<double>(length());
      // The roots go in backwards, and repeat, conjugated, after half their cycle.
      auto* terms = reinterpret_cast<Complex*>(line);
      const std::size_t half = powers_.size() / 2;
      for (std::size_t t = 0; t < half; ++t) {
        line = roots.write(line, powers_[t == 0 ? 0 : 2 * half - t], factor);
      }
      for (std::size_t t = 0; t < half; ++t) terms[half + t] = std::conj(terms[t]);
    });
    set_table_bytes(spectrum_.size() + 2 * length() * Index{sizeof(Position)});
  }

  void run(Place in, Place out, Byte* scratch) const override {
    const auto scale = static_cast<T>(transform().scale);
    Byte* second = second_line(scratch);
    const Complex first = *reinterpret_cast<const Complex*>(in.re);
    gather<Complex>(in.re, powers_, scratch);
    run_forward(scratch);
    const Complex total = first + *reinterpret_cast<const Complex*>(second);
    multiply(kernels().product, second, spectrum_, scratch, length());
    // Input 0 enters every output alike, so it joins the convolution's constant term.
    *reinterpret_cast<Complex*>(scratch) += first * scale;
    run_forward(scratch);
    *reinterpret_cast<Complex*>(out.re) = total * scale;
    gather<Complex>(second, logarithms_, out.re + sizeof(Complex));
  }

 private:
  std::vector<Position> powers_;
  std::vector<Position> logarithms_;
  Memory spectrum_;
};

/// Rader's roots repeat, conjugated, after half their cycle. So one real convolution, with the sums
/// of their two parts, gives both parts of the result, and it takes complex transforms of half the
/// length.
template <class T>
class RealRader final : public Convolution {
  using Complex = std::complex<T>;

 public:
  RealRader(const Kernels& kernels, const Transform& transform, StepPointer forward, Team team)
      : Convolution("Rader", kernels, transform, transform.length / 2, std::move(forward), team,
                    false),
        powers_(generator_powers(transform.length)),
        sources_(powers_.size()),
        direct_(length() * kernels.complex_bytes),
        crossed_(direct_.size()) {
    const auto half = static_cast<Position>(length());
    const Position cycle = 2 * half;
    // Where term m of the convolution lies, once its pairs have come out in reverse.
    const auto place = [&](Position m) { return m < 2 ? m : cycle - m + 2 * (m % 2); };
    for (Position q = 0; q < cycle; ++q) {
      core::check_interrupt_at(q);
      if (powers_[q] > half) continue;
      const Position m = q == 0 ? 0 : cycle - q;
      sources_[2 * std::size_t{powers_[q]} - 2] = place(m);
      sources_[2 * std::size_t{powers_[q]} - 1] = place(m < half ? m + half : m - half);
    }
    make_factors();
    set_table_bytes(2 * direct_.size() + 2 * Index{cycle} * Index{sizeof(Position)});
  }

  void run(Place in, Place out, Byte* scratch) const override {
    const auto scale = static_cast<T>(transform().scale);
    auto* second = reinterpret_cast<Complex*>(second_line(scratch));
    const T first = *reinterpret_cast<const T*>(in.re);
    gather<T>(in.re, powers_, scratch);
    run_forward(scratch);
    const T total = first + second->real() + second->imag();
    second[length()] = second[0];
    kernels().mirror_product(second_line(scratch), direct_.data(), crossed_.data(), scratch,
                             length());
    run_forward(scratch);
    auto* bins = reinterpret_cast<Complex*>(out.re);
    bins[0] = total * scale;
    share(length(), [&, offset = first * scale](Extent from, Extent count) {
      const T* terms = reinterpret_cast<const T*>(second);
      const Position* source = sources_.data();
#pragma GCC unroll 4
      for (Extent k = from; k < from + count; ++k) {
        const T a = terms[source[2 * k]];
        const T b = terms[source[2 * k + 1]];
        bins[k + 1] = {a + b + offset, a - b};
      }
    });
  }

 private:
  /// Unpacking the half-length spectrum, the product and the packing, as two factors for each bin.
  void make_factors() {
    const Memory packed = spectrum_of([&](Byte* line) {
      const Roots roots(kernels(), transform().length, transform().sign);
      const double factor = transform().scale / static_cast<double>(4 * length());
      // A root times 1 - i has the sum of its parts, and their difference, which is the sum half a
      // cycle later.
      const std::size_t half = powers_.size() / 2;
      Byte* next = direct_.data();
      for (std::size_t t = 0; t < half; ++t) {
        next = roots.write(next, powers_[t == 0 ? 0 : 2 * half - t], {factor, -factor});
      }
      const auto* pairs = reinterpret_cast<const Complex*>(direct_.data());
      T* terms = reinterpret_cast<T*>(line);
      for (std::size_t t = 0; t < half; ++t) {
        terms[t] = pairs[t].real();
        terms[half + t] = -pairs[t].imag();
      }
    });
    const auto* z = reinterpret_cast<const Complex*>(packed.data());
    const core::UnitRoots<Wider<T>> roots(2 * length());
    auto* direct = reinterpret_cast<Complex*>(direct_.data());
    auto* crossed = reinterpret_cast<Complex*>(crossed_.data());
    const auto set = [&](Extent k, std::complex<double> w) {
      const std::complex<double> front = z[k];
      const std::complex<double> back = std::conj(z[k == 0 ? 0 : length() - k]);
      const std::complex<double> d = front - back;
      const std::complex<double> i_odd(d.real() * w.real() - d.imag() * w.imag(),
                                       d.real() * w.imag() + d.imag() * w.real());
      direct[k] =
          Complex(front + back + std::complex<double>(i_odd.imag(), -i_odd.real()) * w.imag());
      crossed[k] = Complex(i_odd * w.real());
    };
    for (Extent k = 0; 2 * k <= length(); ++k) {
      core::check_interrupt_at(k);
      const std::complex<double> w(roots(k));
      set(k, w);
      if (k > 0) set(length() - k, -std::conj(w));
    }
  }

  std::vector<Position> powers_;
  /// For each bin, the two terms whose sum and difference it is.
  std::vector<Position> sources_;
  Memory direct_;
  Memory crossed_;
};

class Bluestein final : public Convolution {
 public:
  Bluestein(const Kernels& kernels, const Transform& transform, Extent length, StepPointer forward,
            Team team, bool in_place)
      : Convolution("Bluestein", kernels, transform, length, std::move(forward), team, in_place),
        chirp_(make_chirp(kernels, transform)),
        spectrum_(spectrum_of(
            [&](Byte* line) { write_chirp_filter(kernels, transform, chirp_, length, line); })) {
    set_table_bytes(chirp_.size() + spectrum_.size());
  }

  void run(Place in, Place out, Byte* scratch) const override {
    const Extent n = transform().length;
    const Index size = kernels().complex_bytes;
    const bool real = transform().kind == Kind::r2c;
    multiply(real ? kernels().real_product : kernels().product, in.re, chirp_, scratch, n);
    share(length() - n, [&](Extent first, Extent count) {
      std::memset(scratch + (n + first) * size, 0, static_cast<std::size_t>(count * size));
    });
    run_forward(scratch);
    multiply(kernels().conjugate_product, second_line(scratch), spectrum_, scratch, length());
    run_forward(scratch);
    multiply(kernels().conjugate_product, second_line(scratch), chirp_, out.re,
             transform().outputs());
    if (real) std::memset(out.re + size / 2, 0, static_cast<std::size_t>(size / 2));
  }

 private:
  Memory chirp_;
  Memory spectrum_;
};

}  // namespace

Memory make_chirp(const Kernels& kernels, const Transform& transform) {
  const Extent n = transform.length;
  const Roots roots(kernels, 2 * n, transform.sign);
  Memory chirp(n * kernels.complex_bytes);
  Byte* next = chirp.data();
  for (Extent j = 0, square = 0; j < n; ++j) {
    next = roots.write(next, square);
    square += 2 * j + 1;
    if (square >= 2 * n) square -= 2 * n;
  }
  return chirp;
}

void write_chirp_filter(const Kernels& kernels, const Transform& transform, const Memory& chirp,
                        Extent length, Byte* out) {
  with_real_type(kernels, [&]<class T>() {
    const auto* terms = reinterpret_cast<const std::complex<T>*>(chirp.data());
    auto* line = reinterpret_cast<std::complex<T>*>(out);
    const auto factor = static_cast<T>(transform.scale / static_cast<double>(length));
    for (Extent j = 0; j < length; ++j) {
      core::check_interrupt_at(j);
      line[j] = j < transform.length ? terms[j] * factor : T{0};
    }
    for (Extent k = 1; k < transform.outputs(); ++k) line[length - k] = line[k];
  });
}

StepPointer make_rader(const Kernels& kernels, const Transform& transform, StepPointer forward,
                       Team team, bool in_place) {
  return with_real_type(kernels, [&]<class T>() -> StepPointer {
    if (transform.kind == Kind::r2c) {
      return std::make_unique<RealRader<T>>(kernels, transform, std::move(forward), team);
    }
    return std::make_unique<Rader<T>>(kernels, transform, std::move(forward), team, in_place);
  });
}

StepPointer make_bluestein(const Kernels& kernels, const Transform& transform, Extent length,
                           StepPointer forward, Team team, bool in_place) {
  return std::make_unique<Bluestein>(kernels, transform, length, std::move(forward), team,
                                     in_place);
}

}  // namespace wingbeat::cpu
