// Intel IPP: its FFT for powers of two, and its DFT for other lengths. It has contiguous lines, and
// images of complex floats. It has no batch and no threads, so a batch is a loop of calls.

#include <ipp.h>

#include <bit>
#include <limits>

#include "bench/worker/client.hpp"

namespace wingbeat::bench {
namespace {

constexpr int unscaled = IPP_FFT_NODIV_BY_ANY;
constexpr IppHintAlgorithm hint = ippAlgHintFast;

void check(IppStatus status) {
  if (status >= ippStsNoErr) return;
  if (status == ippStsSizeErr || status == ippStsFftOrderErr) {
    throw Unsupported(ippGetStatusString(status));
  }
  throw std::runtime_error(ippGetStatusString(status));
}

bool is_power_of_two(int n) { return std::has_single_bit(static_cast<unsigned>(n)); }
int order_of(int n) { return std::countr_zero(static_cast<unsigned>(n)); }

int narrow(Index n) {
  if (n > std::numeric_limits<int>::max()) throw Unsupported("IPP's sizes have 32 bits");
  return static_cast<int>(n);
}

/// IPP's tables for one transform, and the size of its workspace.
class Tables {
 public:
  /// `get_size` and `initialize` take the last arguments of IPP's functions of those names.
  template <class GetSize, class Initialize>
  Tables(const GetSize& get_size, const Initialize& initialize) {
    int scratch_bytes = 0;
    check(get_size(&bytes_, &scratch_bytes, &workspace_bytes_));
    memory_ = allocate(bytes_);
    spec_ = initialize(memory_.get(), allocate(scratch_bytes).get());
  }

  template <class Spec>
  const Spec* spec() const {
    return static_cast<const Spec*>(spec_);
  }
  std::size_t bytes() const { return static_cast<std::size_t>(bytes_); }
  std::size_t workspace_bytes() const { return static_cast<std::size_t>(workspace_bytes_); }

 private:
  struct Free {
    void operator()(Ipp8u* data) const { ippsFree(data); }
  };
  using Memory = std::unique_ptr<Ipp8u, Free>;

  static Memory allocate(int bytes) {
    Memory memory(ippsMalloc_8u(std::max(bytes, 1)));
    if (!memory) throw std::bad_alloc();
    return memory;
  }

  Memory memory_;
  void* spec_ = nullptr;
  int bytes_ = 0;
  int workspace_bytes_ = 0;
};

struct Request {
  Transform transform;
  void* input;
  void* output;
};

/// `Call` transforms one array, given the input, the output, the tables and the workspace.
template <class Element, class Spec, class Call>
class IppPlan final : public ClientPlan {
 public:
  IppPlan(const Request& request, Tables tables, Call call)
      : tables_(std::move(tables)), call_(call) {
    const Transform& transform = request.transform;
    for (const auto& [in, out] : loop_offsets(transform, transform.loops())) {
      arrays_.emplace_back(at(request.input, in), at(request.output, out));
    }
  }

  void execute() override {
    for (const auto& [in, out] : arrays_) {
      const IppStatus status = call_(in, out, tables_.spec<Spec>(), workspace_);
      if (status != ippStsNoErr) check(status);
    }
  }
  std::size_t workspace_bytes() const override { return tables_.workspace_bytes(); }
  void set_workspace(void* workspace) override { workspace_ = static_cast<Ipp8u*>(workspace); }
  Footprint footprint() const override { return {tables_.workspace_bytes(), tables_.bytes()}; }

 private:
  static Element* at(void* buffer, Index bytes) {
    return reinterpret_cast<Element*>(static_cast<std::byte*>(buffer) + bytes);
  }

  Tables tables_;
  Call call_;
  std::vector<std::pair<Element*, Element*>> arrays_;
  Ipp8u* workspace_ = nullptr;
};

template <class Element, class Spec, class Call>
std::unique_ptr<ClientPlan> make_plan(const Request& request, Tables tables, Call call) {
  return std::make_unique<IppPlan<Element, Spec, Call>>(request, std::move(tables), call);
}

template <class Element, class Spec>
using LineCall = IppStatus (*)(const Element*, Element*, const Spec*, Ipp8u*);

/// IPP's functions for lines of one type.
template <class Element, class Fft, class Dft>
struct Lines {
  using GetSize = IppStatus (*)(int, int, IppHintAlgorithm, int*, int*, int*);
  using InPlace = IppStatus (*)(Element*, const Fft*, Ipp8u*);

  GetSize fft_size;
  IppStatus (*fft_init)(Fft**, int, int, IppHintAlgorithm, Ipp8u*, Ipp8u*);
  GetSize dft_size;
  IppStatus (*dft_init)(int, int, IppHintAlgorithm, Dft*, Ipp8u*);
  LineCall<Element, Fft> fft;
  InPlace fft_in_place;
  LineCall<Element, Dft> dft;

  std::unique_ptr<ClientPlan> plan(const Request& request) const {
    const int n = narrow(request.transform.points());
    if (!is_power_of_two(n)) {
      Tables tables([&](auto... sizes) { return dft_size(n, unscaled, hint, sizes...); },
                    [&](void* spec, Ipp8u* scratch) {
                      check(dft_init(n, unscaled, hint, static_cast<Dft*>(spec), scratch));
                      return spec;
                    });
      return make_plan<Element, Dft>(request, std::move(tables), dft);
    }
    Tables tables([&](auto... sizes) { return fft_size(order_of(n), unscaled, hint, sizes...); },
                  [&](Ipp8u* memory, Ipp8u* scratch) {
                    Fft* spec = nullptr;
                    check(fft_init(&spec, order_of(n), unscaled, hint, memory, scratch));
                    return spec;
                  });
    if (!request.transform.in_place)
      return make_plan<Element, Fft>(request, std::move(tables), fft);
    return make_plan<Element, Fft>(request, std::move(tables),
                                   [call = fft_in_place](Element* data, Element*, auto... rest) {
                                     return call(data, rest...);
                                   });
  }
};

#define WINGBEAT_BENCH_LINES(domain, type, direction, kind)                             \
  Lines<Ipp##type, IppsFFTSpec_##domain##_##type, IppsDFTSpec_##domain##_##type> {      \
    ippsFFTGetSize_##domain##_##type, ippsFFTInit_##domain##_##type,                    \
        ippsDFTGetSize_##domain##_##type, ippsDFTInit_##domain##_##type,                \
        ippsFFT##direction##_##kind##_##type, ippsFFT##direction##_##kind##_##type##_I, \
        ippsDFT##direction##_##kind##_##type                                            \
  }

std::unique_ptr<ClientPlan> plan_lines(const Request& request) {
  const auto either = [&](const auto& floats, const auto& doubles) {
    return request.transform.is_double ? doubles.plan(request) : floats.plan(request);
  };
  if (request.transform.kind == Kind::r2c) {
    return either(WINGBEAT_BENCH_LINES(R, 32f, Fwd, RToCCS),
                  WINGBEAT_BENCH_LINES(R, 64f, Fwd, RToCCS));
  }
  if (request.transform.kind == Kind::c2r) {
    return either(WINGBEAT_BENCH_LINES(R, 32f, Inv, CCSToR),
                  WINGBEAT_BENCH_LINES(R, 64f, Inv, CCSToR));
  }
  if (request.transform.inverse) {
    return either(WINGBEAT_BENCH_LINES(C, 32fc, Inv, CToC),
                  WINGBEAT_BENCH_LINES(C, 64fc, Inv, CToC));
  }
  return either(WINGBEAT_BENCH_LINES(C, 32fc, Fwd, CToC), WINGBEAT_BENCH_LINES(C, 64fc, Fwd, CToC));
}

/// `sizes` are the first arguments of both `get_size` and `initialize`.
template <class Spec>
std::unique_ptr<ClientPlan> plan_images(const Request& request, const Dimension& rows,
                                        auto get_size, auto initialize, auto apart, auto in_place,
                                        auto... sizes) {
  Tables tables([&](auto... bytes) { return get_size(sizes..., unscaled, hint, bytes...); },
                [&](void* spec, Ipp8u* scratch) {
                  check(initialize(sizes..., unscaled, hint, static_cast<Spec*>(spec), scratch));
                  return spec;
                });
  const int in_step = narrow(rows.input_stride * Index{sizeof(Ipp32fc)});
  const int out_step = narrow(rows.output_stride * Index{sizeof(Ipp32fc)});
  return make_plan<Ipp32fc, Spec>(request, std::move(tables),
                                  [=](Ipp32fc* in, Ipp32fc* out, auto... rest) {
                                    return in == out ? in_place(in, in_step, rest...)
                                                     : apart(in, in_step, out, out_step, rest...);
                                  });
}

std::unique_ptr<ClientPlan> plan_images(const Request& request, const Dimension& rows,
                                        Index columns) {
  const IppiSize size{narrow(columns), narrow(rows.length)};
  const bool inverse = request.transform.inverse;
  if (is_power_of_two(size.width) && is_power_of_two(size.height)) {
    return plan_images<IppiFFTSpec_C_32fc>(
        request, rows, ippiFFTGetSize_C_32fc, ippiFFTInit_C_32fc,
        inverse ? ippiFFTInv_CToC_32fc_C1R : ippiFFTFwd_CToC_32fc_C1R,
        inverse ? ippiFFTInv_CToC_32fc_C1IR : ippiFFTFwd_CToC_32fc_C1IR, order_of(size.width),
        order_of(size.height));
  }
  return plan_images<IppiDFTSpec_C_32fc>(
      request, rows, ippiDFTGetSize_C_32fc, ippiDFTInit_C_32fc,
      inverse ? ippiDFTInv_CToC_32fc_C1R : ippiDFTFwd_CToC_32fc_C1R,
      inverse ? ippiDFTInv_CToC_32fc_C1IR : ippiDFTFwd_CToC_32fc_C1IR, size);
}

class IppClient final : public Client {
 public:
  explicit IppClient(const Fields& options) {
    check(ippInit());
    if (!options.has("isa")) return;
    // IPP takes the widest code whose features are all enabled.
    constexpr Ipp64u avx512 = ippCPUID_AVX512F | ippCPUID_AVX512CD | ippCPUID_AVX512VL |
                              ippCPUID_AVX512BW | ippCPUID_AVX512DQ | ippAVX512_ENABLEDBYOS |
                              ippCPUID_AVX10_2;
    check(ippSetCpuFeatures(ippGetEnabledCpuFeatures() & ~avx512));
  }

  bool knows_layouts() const override { return true; }

  Fields describe() const override {
    const IppLibraryVersion* version = ippsGetLibVersion();
    const std::string file = library_file("ippsGetLibVersion");
    return Fields()
        .set("library", "Ipp")
        .set("version", split(version->Version, " ").front())
        .set("file", file.empty() ? "linked statically" : file)
        .set("instruction_set", version->Name)
        .set("threads", "1");
  }

  std::unique_ptr<ClientPlan> plan(const Transform& transform, void* input, void* output) override {
    auto axes = transform.axes();
    if (transform.halfcomplex) throw Unsupported("IPP has no halfcomplex format");
    if (transform.in_place && !transform.sides_coincide()) {
      throw Unsupported("in place, IPP needs the same layout on both sides");
    }
    const bool is_image = axes.size() == 2 && transform.kind == Kind::c2c && !transform.is_double;
    if (axes.size() > 1 && !is_image) {
      throw Unsupported("beyond lines, IPP has this layout only for images of complex floats");
    }
    if (is_image && axes[0].input_stride < axes[1].input_stride) std::swap(axes[0], axes[1]);
    if (axes.back().input_stride != 1 || axes.back().output_stride != 1) {
      throw Unsupported("IPP's lines are contiguous");
    }
    const Request request{transform, input, output};
    return is_image ? plan_images(request, axes[0], axes[1].length) : plan_lines(request);
  }
};

}  // namespace

std::unique_ptr<Client> make_client(const Fields& options) {
  return std::make_unique<IppClient>(options);
}

}  // namespace wingbeat::bench
