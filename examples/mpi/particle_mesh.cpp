// The force of one particle-mesh step, on bricks: deposit the masses, solve for the field in
// Fourier space, and read it at each particle. Each rank keeps the particles of its own brick.
//
// The particles are a lattice of one for each cell, whose masses carry a wave; so the force is
// known.

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdio>
#include <numbers>
#include <vector>

#include "grid.hpp"

namespace {

constexpr wb::Extent n = 32;
constexpr double spacing = 2 * std::numbers::pi / n;
constexpr std::array<double, 3> wave{1, 2, 3};

struct Particle {
  std::array<double, 3> position;
  double mass;
};

double phase(const std::array<double, 3>& position) {
  return wave[0] * position[0] + wave[1] * position[1] + wave[2] * position[2];
}

/// The place in the rank's array of the grid point nearest to a particle.
std::size_t nearest(const Particle& particle, const wb::mpi::Box& brick,
                    const std::vector<wb::Extent>& strides) {
  wb::Extent at = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    at += (std::lround(particle.position[axis] / spacing) - brick.begin[axis]) * strides[axis];
  }
  return static_cast<std::size_t>(at);
}

}  // namespace

int main(int argc, char** argv) {
  const World world(argc, argv);
  const auto problem = wb::Problem::r2c<float>({n, n, n});
  wb::mpi::Box brick = wb::mpi::grid_box(
      problem.shape(), wb::mpi::brick_grid(problem.shape(), world.ranks), world.rank);
  brick.order = {2, 1, 0};  // As a Fortran code has it.
  const std::vector<wb::Extent> strides = brick.strides();
  const wb::mpi::Box bins = wb::mpi::transposed_boxes(problem, world.rank, world.ranks).spectrum;
  wb::mpi::Plan forward(problem, brick, bins, MPI_COMM_WORLD);
  // The three components of the field are one batch, and so share their messages.
  wb::mpi::Plan inverse(wb::Problem::c2r<float>({n, n, n}).batch(3), bins, brick, MPI_COMM_WORLD);

  std::vector<Particle> particles;
  for_each_point(brick, [&](const Index& cell, std::size_t) {
    const std::array<double, 3> position{spacing * cell[0], spacing * cell[1], spacing * cell[2]};
    particles.push_back({position, 1 + 0.5 * std::cos(phase(position))});
  });

  std::vector<float> density(forward.input_size());
  for (const Particle& particle : particles) {
    density[nearest(particle, brick, strides)] += static_cast<float>(particle.mass);
  }
  std::vector<std::complex<float>> spectrum(forward.output_size());
  forward.execute(density, spectrum);

  // The potential solves laplace(phi) = density, and the field is -grad(phi).
  std::vector<std::complex<float>> gradient(inverse.input_size());
  for_each_point(bins, [&](const Index& bin, std::size_t at) {
    const std::array k{frequency(bin[0], n), frequency(bin[1], n), frequency(bin[2], n)};
    const double squared = std::max(1.0, k[0] * k[0] + k[1] * k[1] + k[2] * k[2]);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      gradient[axis * spectrum.size() + at] =
          spectrum[at] * std::complex<float>(0, static_cast<float>(k[axis] / squared));
    }
  });
  std::vector<float> field(inverse.output_size());
  inverse.execute(gradient, field);

  constexpr double wave_squared = wave[0] * wave[0] + wave[1] * wave[1] + wave[2] * wave[2];
  double squares = 0;
  for (const Particle& particle : particles) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const double acceleration = field[axis * density.size() + nearest(particle, brick, strides)];
      const double expected = -0.5 * wave[axis] / wave_squared * std::sin(phase(particle.position));
      squares += std::pow(acceleration - expected, 2);
    }
  }
  const double error = std::sqrt(over_ranks(MPI_SUM, squares) / (n * n * n));
  if (world.rank == 0) std::printf("RMS error of the acceleration: %.1e\n", error);
  return error < 1e-6 ? 0 : 1;
}
