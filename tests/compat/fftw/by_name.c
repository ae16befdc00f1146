/* Opens a library by its name, as Python's ctypes does, and runs a plan of each kind. */
#include <dlfcn.h>
#include <fftw3.h>
#include <stdlib.h>

static void* library;

static void* find(const char* name) {
  void* function = library != NULL ? dlsym(library, name) : NULL;
  if (function == NULL) exit(1);
  return function;
}

#define CALL(name) (__extension__(__typeof__(&(name))) find(#name))

int main(int argc, char** argv) {
  library = dlopen(argv[argc - 1], RTLD_NOW);
  fftw_complex x[4] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
  fftw_complex y[4];
  const fftw_plan plans[] = {CALL(fftw_plan_dft_1d)(4, x, y, FFTW_FORWARD, FFTW_ESTIMATE),
                             CALL(fftw_plan_dft_r2c_2d)(2, 2, *x, y, FFTW_ESTIMATE),
                             CALL(fftw_plan_r2r_1d)(4, *x, *y, FFTW_R2HC, FFTW_ESTIMATE),
                             CALL(fftw_plan_dft_c2r_1d)(4, x, *y, FFTW_ESTIMATE)};
  for (int i = 0; i < 4; ++i) {
    CALL(fftw_execute)(plans[i]);
    CALL(fftw_destroy_plan)(plans[i]);
    printf("%g\n", y[0][0]);
  }
  return 0;
}
