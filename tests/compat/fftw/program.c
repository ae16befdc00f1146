/* A program that knows only FFTW. What it prints must not depend on whose header it was compiled
 * with, or on whose library runs it.
 *
 *   program WISDOM_FILE LENGTH   also plans LENGTH, and says whether the file had wisdom for it */
#include <complex.h>
#include <fftw3.h>
#include <math.h>
#include <stdlib.h>

/* From a library that uses FFTW before main and after it. */
double early_result(void);

static void show(const char* name, const double* values, int count) {
  printf("%s:", name);
  for (int i = 0; i < count; ++i) printf(" %ld", lround(1000 * values[i]));
  printf("\n");
}

static void run(fftw_plan plan, double* input, int count) {
  for (int i = 0; i < count; ++i) input[i] = sin(i * i + 1.0);
  fftw_execute(plan);
  fftw_destroy_plan(plan);
}

static void transform(void) {
  enum { length = 1 << 16 };
  fftw_complex* x = fftw_alloc_complex(length);
  double* reals = (double*)x;
  fftw_init_threads();
  fftw_plan_with_nthreads(2);
  run(fftw_plan_dft_2d(256, 256, x, x, FFTW_BACKWARD, FFTW_ESTIMATE), reals, 2 * length);
  show("threaded", reals, 8);
  fftw_plan_with_nthreads(1);
  run(fftw_plan_dft_r2c_2d(3, 5, reals, x, FFTW_MEASURE), reals, 18);
  show("padded", reals, 18);
  const fftw_iodim loops[] = {{2, 3, 1}, {3, 1, 2}};
  run(fftw_plan_guru_r2r(0, NULL, 2, loops, reals, reals, NULL, FFTW_ESTIMATE), reals, 6);
  show("transposed", reals, 6);
  const fftw_r2r_kind kinds[] = {FFTW_R2HC,    FFTW_HC2R,    FFTW_DHT,     FFTW_REDFT00,
                                 FFTW_REDFT01, FFTW_REDFT10, FFTW_REDFT11, FFTW_RODFT00,
                                 FFTW_RODFT01, FFTW_RODFT10, FFTW_RODFT11};
  for (int i = 0; i < 11; ++i) {
    run(fftw_plan_r2r_1d(5, reals, reals + 8, kinds[i], FFTW_ESTIMATE), reals, 5);
    printf("kind %d", (int)kinds[i]);
    show("", reals + 8, 5);
  }
  fftw_free(x);

  fftwf_complex y[4] = {1, 2 * I, 3, 4};
  fftwf_plan plan = fftwf_plan_dft_1d(4, y, y, FFTW_FORWARD, FFTW_ESTIMATE);
  fftwf_execute_dft(plan, y, y);
  fftwf_destroy_plan(plan);
  printf("float: %g %g\n", crealf(y[1]), cimagf(y[1]));
}

static void keep_wisdom(const char* path, int length) {
  static fftw_complex x[64];
  const int imported = fftw_import_wisdom_from_filename(path);
  fftw_plan plan = fftw_plan_dft_1d(length, x, x, FFTW_FORWARD, FFTW_WISDOM_ONLY);
  printf("imported: %d, known: %d\n", imported, plan != NULL);
  if (plan == NULL) plan = fftw_plan_dft_1d(length, x, x, FFTW_FORWARD, FFTW_MEASURE);
  fftw_destroy_plan(plan);
  FILE* file = fopen(path, "w");
  if (file == NULL) exit(1);
  fftw_export_wisdom_to_file(file);
  fclose(file);
}

int main(int argc, char** argv) {
  fprintf(stderr, "%s\n", fftw_version);
  if (argc == 3) {
    keep_wisdom(argv[1], atoi(argv[2]));
    return 0;
  }
  printf("flags: %x %x %x %x %x %x %x %x %x %x\n", FFTW_ESTIMATE, FFTW_MEASURE, FFTW_PATIENT,
         FFTW_EXHAUSTIVE, FFTW_WISDOM_ONLY, FFTW_DESTROY_INPUT, FFTW_PRESERVE_INPUT, FFTW_UNALIGNED,
         FFTW_CONSERVE_MEMORY, FFTW_NO_SIMD);
  printf("%d %g %zu %zu\n", FFTW_FORWARD, FFTW_NO_TIMELIMIT, sizeof(fftw_iodim),
         sizeof(fftwf_iodim64));
  printf("before main: %g\n", early_result());
  transform();
  return 0;
}
