/* A distributed plan from C: the spectrum of an impulse, from slabs to slabs. It checks itself. */

#include <complex.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

#include <wingbeat/wingbeat.h>

static void check(wingbeat_status status) {
  if (status == WINGBEAT_OK) return;
  fprintf(stderr, "%s\n", wingbeat_last_error());
  MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int64_t shape[2] = {30, 16};
  const int grid[2] = {ranks, 1};
  wingbeat_mpi_box slab;
  wingbeat_problem* problem = NULL;
  wingbeat_mpi_plan* plan = NULL;
  check(wingbeat_mpi_grid_box(&slab, 2, shape, grid, rank));
  check(wingbeat_problem_create(&problem, WINGBEAT_C2C, WINGBEAT_F64, 2, shape));
  check(wingbeat_mpi_plan_create(&plan, problem, &slab, &slab, MPI_Comm_c2f(MPI_COMM_WORLD), NULL));

  int64_t size = 0;
  check(wingbeat_mpi_plan_size(plan, WINGBEAT_INPUT, &size));
  double complex* x = calloc(size + 1, sizeof *x);
  double complex* spectrum = calloc(size + 1, sizeof *spectrum);
  if (slab.begin[0] <= 1 && 1 < slab.end[0]) x[(1 - slab.begin[0]) * shape[1]] = 1;
  check(wingbeat_mpi_execute(plan, x, size, spectrum, size));

  int wrong = 0;
  for (int64_t i = 0; i < size; ++i) {
    const int64_t row = slab.begin[0] + i / shape[1];
    const double angle = -8 * atan(1) * (double)row / (double)shape[0];
    wrong += !(cabs(spectrum[i] - cexp(I * angle)) < 1e-14);
  }
  printf("rank %d: %d of %d bins are wrong\n", rank, wrong, (int)size);

  free(x);
  free(spectrum);
  wingbeat_mpi_plan_destroy(plan);
  wingbeat_problem_destroy(problem);
  MPI_Finalize();
  return wrong != 0;
}
