// FFTW 3, at any rigor. `path=` selects another build of it.

#include <dlfcn.h>
#include <fftw3.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "bench/worker/client.hpp"
#include "system/file.hpp"

namespace wingbeat::bench {
namespace {

template <class T>
struct Fftw;

#define WINGBEAT_BENCH_FFTW_API(T, prefix)                                      \
  template <>                                                                   \
  struct Fftw<T> {                                                              \
    using Complex = prefix##_complex;                                           \
    using Plan = prefix##_plan;                                                 \
    static constexpr auto plan_c2c = prefix##_plan_guru64_dft;                  \
    static constexpr auto plan_r2c = prefix##_plan_guru64_dft_r2c;              \
    static constexpr auto plan_c2r = prefix##_plan_guru64_dft_c2r;              \
    static constexpr auto plan_r2r = prefix##_plan_guru64_r2r;                  \
    static constexpr auto execute = prefix##_execute;                           \
    static constexpr auto destroy = prefix##_destroy_plan;                      \
    static constexpr auto init_threads = prefix##_init_threads;                 \
    static constexpr auto set_threads = prefix##_plan_with_nthreads;            \
    static constexpr auto set_time_limit = prefix##_set_timelimit;              \
    static constexpr auto forget = prefix##_forget_wisdom;                      \
    static constexpr auto import_wisdom = prefix##_import_wisdom_from_filename; \
    static constexpr auto export_wisdom = prefix##_export_wisdom_to_filename;   \
  }
WINGBEAT_BENCH_FFTW_API(float, fftwf);
WINGBEAT_BENCH_FFTW_API(double, fftw);

unsigned rigor_flags(const std::string& rigor) {
  if (rigor == "estimate") return FFTW_ESTIMATE;
  if (rigor == "measure") return FFTW_MEASURE;
  if (rigor == "patient") return FFTW_PATIENT;
  if (rigor == "exhaustive") return FFTW_EXHAUSTIVE;
  if (rigor == "wisdom") return FFTW_WISDOM_ONLY;
  throw std::invalid_argument("rigor=" + rigor +
                              " is not estimate, measure, patient, exhaustive or wisdom");
}

std::vector<fftw_iodim64> iodims(const std::vector<Dimension>& dimensions) {
  std::vector<fftw_iodim64> converted;
  converted.reserve(dimensions.size());
  for (const auto& [length, in, out] : dimensions) converted.push_back({length, in, out});
  return converted;
}

template <class T>
class FftwPlan final : public ClientPlan {
 public:
  FftwPlan(const Transform& transform, void* input, void* output, unsigned flags) {
    const auto axes = iodims(transform.axes());
    const auto loops = iodims(transform.loops());
    const int rank = static_cast<int>(axes.size());
    const int depth = static_cast<int>(loops.size());
    // FFTW has no c2r of several axes that preserves its input.
    const bool destroy = transform.may_overwrite_input || (transform.kind == Kind::c2r && rank > 1);
    if (!transform.in_place) flags |= destroy ? FFTW_DESTROY_INPUT : FFTW_PRESERVE_INPUT;

    using Complex = typename Fftw<T>::Complex;
    if (transform.halfcomplex) {
      const fftw_r2r_kind kind = transform.inverse ? FFTW_HC2R : FFTW_R2HC;
      plan_ = Fftw<T>::plan_r2r(rank, axes.data(), depth, loops.data(), static_cast<T*>(input),
                                static_cast<T*>(output), &kind, flags);
    } else if (transform.kind == Kind::c2c) {
      plan_ = Fftw<T>::plan_c2c(rank, axes.data(), depth, loops.data(),
                                static_cast<Complex*>(input), static_cast<Complex*>(output),
                                transform.inverse ? FFTW_BACKWARD : FFTW_FORWARD, flags);
    } else if (transform.kind == Kind::r2c) {
      plan_ = Fftw<T>::plan_r2c(rank, axes.data(), depth, loops.data(), static_cast<T*>(input),
                                static_cast<Complex*>(output), flags);
    } else {
      plan_ = Fftw<T>::plan_c2r(rank, axes.data(), depth, loops.data(),
                                static_cast<Complex*>(input), static_cast<T*>(output), flags);
    }
    if (plan_ == nullptr) {
      throw Unsupported((flags & FFTW_WISDOM_ONLY) != 0 ? "the wisdom has no plan for this problem"
                                                        : "FFTW has no plan for this problem");
    }
  }
  ~FftwPlan() override { Fftw<T>::destroy(plan_); }

  void execute() override { Fftw<T>::execute(plan_); }

 private:
  typename Fftw<T>::Plan plan_ = nullptr;
};

/// The planner of one precision, and its wisdom.
template <class T>
class Planner {
 public:
  /// `given` is a file to read. `wisdom=PREFIX` names files that are read and kept up to date.
  Planner(const Fields& options, const std::string& given, const std::string& suffix) {
    const auto threads = static_cast<int>(options.integer("threads", 1));
    if (threads > 1) {
      if (Fftw<T>::init_threads() == 0) throw std::runtime_error("FFTW could not start threads");
      Fftw<T>::set_threads(threads);
    }
    Fftw<T>::set_time_limit(options.number("time_limit", FFTW_NO_TIMELIMIT));
    if (options.has("wisdom")) {
      // FFTW refuses the wisdom of a planner with another set of solvers, which threads add to.
      kept_ = options.text("wisdom") + (threads > 1 ? ".threads" : "") + suffix;
      if (std::filesystem::exists(kept_)) load(kept_);
    }
    if (!given.empty()) load(given);
    given_ = given;
  }

  std::unique_ptr<ClientPlan> plan(const Transform& transform, void* input, void* output,
                                   unsigned flags) {
    unsaved_ = !kept_.empty();
    return std::make_unique<FftwPlan<T>>(transform, input, output, flags);
  }

  void forget() {
    save();
    if (!kept_.empty()) return;
    Fftw<T>::forget();
    if (!given_.empty()) load(given_);
  }

  void save() {
    if (!unsaved_) return;
    unsaved_ = false;
    try {
      system::Draft draft(kept_);
      if (Fftw<T>::export_wisdom(draft.path().c_str()) == 0)
        throw system::FileError("write", kept_);
      draft.commit(system::Sync::no);
    } catch (const system::FileError& error) {
      std::fprintf(stderr, "wingbeat-bench: FFTW's wisdom is not kept: %s\n", error.what());
    }
  }

 private:
  static void load(const std::string& path) {
    if (Fftw<T>::import_wisdom(path.c_str()) == 0) {
      throw std::runtime_error("cannot read " + path +
                               " as wisdom of this FFTW build, precision and threading");
    }
  }

  std::string given_;
  std::string kept_;
  bool unsaved_ = false;
};

class FftwClient final : public Client {
 public:
  explicit FftwClient(const Fields& options)
      : options_(options),
        flags_(rigor_flags(options.text("rigor", "measure"))),
        floats_(options, options.text("wisdom_sp"), ".f32"),
        doubles_(options, options.text("wisdom_dp"), ".f64") {}
  ~FftwClient() override {
    floats_.save();
    doubles_.save();
  }

  bool knows_layouts() const override { return true; }

  Fields describe() const override {
    // Such as fftw-3.3.10-sse2-avx. Linked by name, it would be cut to this build's length.
    const auto parts = split(static_cast<const char*>(dlsym(RTLD_DEFAULT, "fftwf_version")), "-");
    Fields description;
    description.set("library", "Fftw")
        .set("version", parts.size() > 1 ? parts[1] : parts[0])
        .set("file", library_file("fftwf_execute"))
        .set("instruction_set",
             parts.size() > 2 ? join({parts.begin() + 2, parts.end()}, " ") : "scalar")
        .set("rigor", options_.text("rigor", "measure"))
        .set("threads", options_.text("threads", "1"));
    if (options_.number("time_limit", -1) >= 0) {
      description.set("time_limit", options_.text("time_limit"));
    }
    for (const char* key : {"wisdom_dp", "wisdom_sp", "wisdom"}) {
      if (options_.has(key)) description.set("wisdom", options_.text(key));
    }
    return description;
  }

  std::unique_ptr<ClientPlan> plan(const Transform& transform, void* input, void* output) override {
    return transform.is_double ? doubles_.plan(transform, input, output, flags_)
                               : floats_.plan(transform, input, output, flags_);
  }

  void forget() override {
    floats_.forget();
    doubles_.forget();
  }

 private:
  Fields options_;
  unsigned flags_;
  Planner<float> floats_;
  Planner<double> doubles_;
};

}  // namespace

std::unique_ptr<Client> make_client(const Fields& options) {
  return std::make_unique<FftwClient>(options);
}

}  // namespace wingbeat::bench
