// Solves laplace(u) = f on the unit cube with no flux through its walls. The DCT-I diagonalises the
// seven-point stencil there, so halving the spacing should quarter the error.

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

#include "grid.hpp"

namespace {

using std::numbers::pi;

/// The solution is exp(cos pi x + cos pi y + cos pi z). Returns it, and its f.
std::array<double, 2> exact(const Index& point, double spacing) {
  double exponent = 0;
  double curvature = 0;
  for (const wb::Extent index : point) {
    const double angle = pi * spacing * static_cast<double>(index);
    exponent += std::cos(angle);
    curvature += pi * pi * (std::sin(angle) * std::sin(angle) - std::cos(angle));
  }
  return {std::exp(exponent), curvature * std::exp(exponent)};
}

/// The largest error on n^3 points, the walls included.
double solve(const World& world, wb::Extent n) {
  const double spacing = 1 / static_cast<double>(n - 1);
  const auto problem = wb::Problem::r2r<double>({n, n, n}, {wb::RealKind::dct1}).in_place();
  const auto [box, modes] = wb::mpi::transposed_boxes(problem, world.rank, world.ranks);
  wb::mpi::Plan forward(problem, box, modes, MPI_COMM_WORLD);
  wb::mpi::Plan inverse(problem.inverse(), modes, box, MPI_COMM_WORLD);

  std::vector<double> u(std::max(forward.input_size(), forward.output_size()));
  for_each_point(box,
                 [&](const Index& point, std::size_t at) { u[at] = exact(point, spacing)[1]; });
  forward.execute(u);
  // The walls leave the mean open. The solution's is I0(1)^3, and each axis has a gain of 2 (n -
  // 1).
  const double mean = std::pow(1.2660658777520084 * 2 / spacing, 3);
  for_each_point(modes, [&](const Index& mode, std::size_t at) {
    double eigenvalue = 0;
    for (const wb::Extent k : mode)
      eigenvalue += 2 * std::cos(pi * spacing * static_cast<double>(k)) - 2;
    u[at] = mode == Index{} ? mean : u[at] * spacing * spacing / eigenvalue;
  });
  inverse.execute(u);

  double error = 0;
  for_each_point(box, [&](const Index& point, std::size_t at) {
    error = std::max(error, std::abs(u[at] - exact(point, spacing)[0]));
  });
  return over_ranks(MPI_MAX, error);
}

}  // namespace

int main(int argc, char** argv) {
  const World world(argc, argv);
  bool second_order = true;
  double coarser = solve(world, 9);
  for (const wb::Extent n : {17, 33, 65}) {
    const double error = solve(world, n);
    const double order = std::log2(coarser / error);
    if (world.rank == 0) std::printf("%2ld^3: error %.2e, order %.2f\n", long{n}, error, order);
    second_order = second_order && std::abs(order - 2) < 0.1;
    coarser = error;
  }
  return second_order ? 0 : 1;
}
