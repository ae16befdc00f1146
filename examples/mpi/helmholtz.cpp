// Solves u - laplace(u) = f on the periodic cube [0, 2 pi)^3, exactly and with narrow messages.

#include <cmath>
#include <complex>
#include <cstdio>
#include <numbers>
#include <vector>

#include "grid.hpp"

namespace {

constexpr wb::Extent n = 48;

/// The solution is exp(sin x + sin y + sin z). Returns it, and its f.
std::array<double, 2> exact(const Index& point) {
  double exponent = 0;
  double curvature = 0;
  for (const wb::Extent index : point) {
    const double x = 2 * std::numbers::pi * static_cast<double>(index) / n;
    exponent += std::sin(x);
    curvature += std::cos(x) * std::cos(x) - std::sin(x);
  }
  return {std::exp(exponent), (1 - curvature) * std::exp(exponent)};
}

/// The relative L2 error of the solution.
double solve(int rank, int ranks, const wb::mpi::PlanOptions& options) {
  const auto problem = wb::Problem::r2c<double>({n, n, n});
  const wb::mpi::Box brick =
      wb::mpi::grid_box(problem.shape(), wb::mpi::brick_grid(problem.shape(), ranks), rank);
  const wb::mpi::Box bins = wb::mpi::transposed_boxes(problem, rank, ranks).spectrum;

  wb::mpi::Plan forward(problem, brick, bins, MPI_COMM_WORLD, options);
  wb::mpi::Plan inverse(wb::Problem::c2r<double>({n, n, n}), bins, brick, MPI_COMM_WORLD, options);
  std::vector<double> u(forward.input_size());
  std::vector<std::complex<double>> spectrum(forward.output_size());

  for_each_point(brick, [&](const Index& point, std::size_t at) { u[at] = exact(point)[1]; });
  forward.execute(u, spectrum);
  for_each_point(bins, [&](const Index& bin, std::size_t at) {
    double symbol = 1;
    for (const wb::Extent k : bin) symbol += frequency(k, n) * frequency(k, n);
    spectrum[at] /= symbol;
  });
  inverse.execute(spectrum, u);

  double wrong = 0;
  double all = 0;
  for_each_point(brick, [&](const Index& point, std::size_t at) {
    wrong += std::pow(u[at] - exact(point)[0], 2);
    all += std::pow(exact(point)[0], 2);
  });
  return std::sqrt(over_ranks(MPI_SUM, wrong) / over_ranks(MPI_SUM, all));
}

}  // namespace

int main(int argc, char** argv) {
  const World world(argc, argv);
  const double exactly = solve(world.rank, world.ranks, {});
  const double roughly =
      solve(world.rank, world.ranks, {.exchange = wb::mpi::Exchange::pipelined, .tolerance = 6e-7});
  if (world.rank == 0) std::printf("error: %.1e, or %.1e with narrow messages\n", exactly, roughly);
  return exactly < 1e-14 && roughly < 6e-7 ? 0 : 1;
}
