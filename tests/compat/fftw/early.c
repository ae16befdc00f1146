/* A library that uses FFTW in its constructor and its destructor. The loader runs the first before
 * a preloaded library's own, and the second after. */
#include <fftw3.h>

static double result;

static double sum_by_transform(void) {
  double x[6] = {1, 2, 3, 4, 5, 6};
  fftw_plan plan = fftw_plan_r2r_1d(6, x, x, FFTW_R2HC, FFTW_ESTIMATE);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
  fftw_cleanup();
  return x[0];
}

__attribute__((constructor)) static void start(void) { result = sum_by_transform(); }

__attribute__((destructor)) static void finish(void) {
  printf("after main: %g\n", sum_by_transform());
}

double early_result(void) { return result; }
