// Times the drop-in against the real FFTW, in turns in one process, and prints a Markdown table.
//
//   fftw_speed DROP_IN [REAL_FFTW]

#include <dlfcn.h>
#include <fftw3.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string_view>
#include <vector>

namespace {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FUNCTION(name) \
  decltype(&fftw_##name) name = reinterpret_cast<decltype(name)>(dlsym(library, "fftw_" #name))
// NOLINTEND(bugprone-macro-parentheses)

/// Each library is opened apart, so that neither stands in for the other.
struct Library {
  void* library;
  FUNCTION(plan_dft);
  FUNCTION(plan_dft_r2c);
  FUNCTION(plan_r2r);
  FUNCTION(plan_guru_split_dft);
  FUNCTION(execute);
  FUNCTION(destroy_plan);
  FUNCTION(alloc_complex);
  FUNCTION(cleanup);
};

Library open_library(const char* path) {
  void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library != nullptr) return {library};
  std::fprintf(stderr, "%s\n", dlerror());
  std::exit(1);
}

/// Does its work so many times.
using Task = std::function<void(int)>;

double seconds_of(const Task& task, int repeats) {
  const auto start = std::chrono::steady_clock::now();
  task(repeats);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Prints the best time of each, in microseconds.
void race(const std::vector<Task>& tasks) {
  std::vector<int> repeats(tasks.size(), 1);
  std::vector<double> best(tasks.size(), 1e9);
  for (int round = 0; round < 15; ++round) {
    for (std::size_t i = 0; i < tasks.size(); ++i) {
      while (round == 0 && seconds_of(tasks[i], repeats[i]) < 1e-3) repeats[i] *= 2;
      best[i] = std::min(best[i], seconds_of(tasks[i], repeats[i]) / repeats[i]);
    }
  }
  for (const double seconds : best)
    std::printf(" %.*f |", seconds < 1e-6 ? 3 : seconds < 1e-4 ? 1 : 0, 1e6 * seconds);
}

struct Problem {
  std::string_view kind;
  std::vector<int> shape;
  fftw_complex* in = nullptr;
  fftw_complex* out = nullptr;

  fftw_plan plan(const Library& library, unsigned flags) const {
    const auto rank = static_cast<int>(shape.size());
    if (kind == "c2c") return library.plan_dft(rank, shape.data(), in, out, FFTW_FORWARD, flags);
    if (kind == "r2c") return library.plan_dft_r2c(rank, shape.data(), *in, out, flags);
    const std::array kinds{FFTW_REDFT10, FFTW_REDFT10};
    if (kind == "dct2") return library.plan_r2r(rank, shape.data(), *in, *out, kinds.data(), flags);
    const fftw_iodim line{shape[0], 1, 1};
    return library.plan_guru_split_dft(1, &line, 0, nullptr, *in, *in + line.n, *out, *out + line.n,
                                       flags);
  }

  Task planning(const Library& library, bool first) const {
    return [this, &library, first](int repeats) {
      for (int i = 0; i < repeats; ++i) {
        if (first) library.cleanup();
        library.destroy_plan(plan(library, FFTW_ESTIMATE));
      }
    };
  }
};

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return std::fputs("usage: fftw_speed DROP_IN [REAL_FFTW]\n", stderr), 2;
  const Library ours = open_library(argv[1]);
  const Library fftw = open_library(argc > 2 ? argv[2] : "libfftw3.so.3");
  constexpr std::size_t longest = 1 << 16;
  fftw_complex* arrays = ours.alloc_complex(2 * longest + 128);

  std::puts(
      "| microseconds | execute: FFTW | drop-in | drop-in, patient | plan again: FFTW | drop-in | "
      "first plan: FFTW | drop-in |");
  for (Problem problem : std::initializer_list<Problem>{{"c2c", {2}},
                                                        {"c2c", {16}},
                                                        {"c2c", {64}},
                                                        {"c2c", {1000}},
                                                        {"c2c", {1009}},
                                                        {"c2c", {65536}},
                                                        {"c2c", {256, 256}},
                                                        {"r2c", {64}},
                                                        {"r2c", {4096}},
                                                        {"r2c", {40, 40, 40}},
                                                        {"dct2", {8, 8}},
                                                        {"dct2", {1024}},
                                                        {"split", {64}},
                                                        {"split", {4096}}}) {
    problem.in = arrays;
    problem.out = arrays + longest + 128;
    std::printf("| %s %d", problem.kind.data(), problem.shape[0]);
    for (std::size_t i = 1; i < problem.shape.size(); ++i) std::printf("x%d", problem.shape[i]);
    std::printf(" |");
    const std::array plans{std::pair{&fftw, problem.plan(fftw, FFTW_MEASURE)},
                           std::pair{&ours, problem.plan(ours, FFTW_MEASURE)},
                           std::pair{&ours, problem.plan(ours, FFTW_PATIENT)}};
    std::memset(arrays, 0, longest * sizeof *arrays);
    std::vector<Task> executions;
    executions.reserve(plans.size());
    for (const auto& pair : plans) {
      executions.emplace_back([pair](int repeats) {
        for (int i = 0; i < repeats; ++i) pair.first->execute(pair.second);
      });
    }
    race(executions);
    for (const auto& [library, plan] : plans) library->destroy_plan(plan);
    race({problem.planning(fftw, false), problem.planning(ours, false)});
    race({problem.planning(fftw, true), problem.planning(ours, true)});
    std::puts("");
  }
}
