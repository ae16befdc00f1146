// A client that sums complex 1D transforms by the definition. For length 12 it has the fault that
// the variable FAULT names. With PRETEND_GPU it calls its device a GPU that keeps kernels on disk.
// PRETEND_ISA is the instruction set that it reports.

#include <unistd.h>

#include <cmath>
#include <complex>
#include <csignal>
#include <cstdlib>

#include "bench/worker/client.hpp"

namespace wingbeat::bench {
namespace {

template <class T>
class DirectPlan final : public ClientPlan {
 public:
  DirectPlan(Transform transform, void* input, void* output, std::string fault)
      : transform_(std::move(transform)),
        input_(static_cast<std::complex<T>*>(input)),
        output_(static_cast<std::complex<T>*>(output)),
        fault_(std::move(fault)) {}

  void execute() override {
    if (fault_ == "crash") std::raise(SIGKILL);
    if (fault_ == "hang") pause();
    if (fault_ == "throw") throw std::runtime_error("<b>\"no\",\n|thanks</b>");
    if (fault_ == "once" && executions_++ > 0) return;
    const Index n = transform_.points();
    const long double sign = transform_.inverse != (fault_ == "sign") ? 1 : -1;
    for (Index line = 0; line < transform_.batch; ++line) {
      if (fault_ == "gap" && line == transform_.batch / 3) continue;
      const std::vector<std::complex<long double>> x(input_ + line * n, input_ + (line + 1) * n);
      for (Index k = 0; k < n; ++k) {
        std::complex<long double> sum;
        for (Index j = 0; j < n; ++j) {
          sum += x[j] * std::polar(1.0L, sign * 2 * std::acos(-1.0L) * (j * k % n) / n);
        }
        if (fault_ == "scale") sum *= 1.001L;
        if (fault_ == "zero" && line == transform_.batch / 3) sum = 0;
        output_[line * n + k] = static_cast<std::complex<T>>(sum);
      }
    }
  }

 private:
  Transform transform_;
  std::complex<T>* input_;
  std::complex<T>* output_;
  std::string fault_;
  int executions_ = 0;
};

class FaultyClient final : public Client {
 public:
  Fields describe() const override {
    Fields description;
    description.set("library", "Direct").set("version", "1");
    if (std::getenv("PRETEND_GPU") != nullptr) {
      description.set("device_type", "gpu").set("disk_cache", "1");
    }
    if (const char* set = std::getenv("PRETEND_ISA")) description.set("instruction_set", set);
    return description;
  }

  std::unique_ptr<ClientPlan> plan(const Transform& transform, void* input, void* output) override {
    if (transform.kind != Kind::c2c || transform.shape.size() != 1) {
      throw Unsupported("only complex 1D");
    }
    const char* named = std::getenv("FAULT");
    const std::string fault = named != nullptr && transform.points() == 12 ? named : "";
    if (transform.is_double) {
      return std::make_unique<DirectPlan<double>>(transform, input, output, fault);
    }
    return std::make_unique<DirectPlan<float>>(transform, input, output, fault);
  }
};

}  // namespace

std::unique_ptr<Client> make_client(const Fields& /*options*/) {
  return std::make_unique<FaultyClient>();
}

}  // namespace wingbeat::bench
