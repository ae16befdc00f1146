// Uses FFTW's MPI library beside a serial plan, and fails if either gives a wrong answer.

#include <fftw3-mpi.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace {

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\n", what);
  MPI_Abort(MPI_COMM_WORLD, 1);
}

bool mentions(char* text, const char* word) {
  const bool found = std::strstr(text, word) != nullptr;
  std::free(text);
  return found;
}

fftw_plan plan_grid(fftw_complex* x, unsigned flags) {
  return fftw_mpi_plan_dft_2d(64, 64, x, x, MPI_COMM_WORLD, FFTW_FORWARD, flags);
}

void transform() {
  fftw_init_threads();
  fftw_mpi_init();
  fftw_plan_with_nthreads(2);
  ptrdiff_t rows = 0;
  ptrdiff_t first = 0;
  const ptrdiff_t size = fftw_mpi_local_size_2d(64, 64, MPI_COMM_WORLD, &rows, &first);
  fftw_complex* x = fftw_alloc_complex(static_cast<std::size_t>(size));
  fftw_plan grid = plan_grid(x, FFTW_ESTIMATE);
  fftw_plan row = fftw_plan_dft_1d(64, x, x, FFTW_BACKWARD, FFTW_ESTIMATE);
  require(mentions(fftw_sprint_plan(grid), "mpi-dft"), "the MPI plan is FFTW's");
  require(mentions(fftw_sprint_plan(grid), "-thr-"), "the MPI plan has threads");
  require(mentions(fftw_sprint_plan(row), "wingbeat"), "the serial plan is ours");

  for (int new_array = 0; new_array < 2; ++new_array) {
    std::memset(x, 0, static_cast<std::size_t>(size) * sizeof *x);
    x[1][0] = first == 0;
    new_array ? fftw_mpi_execute_dft(grid, x, x) : fftw_execute(grid);
    require(std::fabs(x[16][1] + 1) < 1e-13, "the grid's transform");
    fftw_execute(row);
    require(std::fabs(x[1][0] - 64) < 1e-12, "the row's transform");
  }
  fftw_destroy_plan(grid);
  fftw_destroy_plan(row);

  fftw_mpi_gather_wisdom(MPI_COMM_WORLD);
  if (first != 0) fftw_forget_wisdom();
  fftw_mpi_broadcast_wisdom(MPI_COMM_WORLD);
  grid = plan_grid(x, FFTW_ESTIMATE | FFTW_WISDOM_ONLY);
  require(grid != nullptr, "the MPI plan's wisdom is shared");
  fftw_destroy_plan(grid);
  fftw_free(x);
  fftw_mpi_cleanup();
  fftw_cleanup_threads();
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  transform();
  transform();
  MPI_Finalize();
  return 0;
}
