/* FFTW's interface in double (fftw_) and float (fftwf_), as libwingbeat_fftw3 provides it.
 *
 * FFTW's manual describes every name, and docs/fftw.md says what differs. FFTW's own header serves
 * as well, and this one shares its guard, so a program that includes both gets the first. */
#ifndef FFTW3_H
#define FFTW3_H

#include <stddef.h> /* NOLINT(modernize-deprecated-headers) */
#include <stdio.h>  /* NOLINT(modernize-deprecated-headers) */

#define FFTW_FORWARD (-1)
#define FFTW_BACKWARD (+1)

#define FFTW_NO_TIMELIMIT (-1.0)

/* How hard the planner tries. */
#define FFTW_ESTIMATE 0x40U
#define FFTW_MEASURE 0x0U
#define FFTW_PATIENT 0x20U
#define FFTW_EXHAUSTIVE 0x8U
#define FFTW_WISDOM_ONLY 0x200000U

/* What a plan may do. */
#define FFTW_DESTROY_INPUT 0x1U
#define FFTW_PRESERVE_INPUT 0x10U
#define FFTW_UNALIGNED 0x2U
#define FFTW_CONSERVE_MEMORY 0x4U
#define FFTW_NO_SIMD 0x20000U

/* In C, a program that includes <complex.h> first gets the language's complex type. */
#if !defined(__cplusplus) && !defined(FFTW_NO_Complex) && defined(_Complex_I) && defined(I)
typedef double _Complex fftw_complex;
typedef float _Complex fftwf_complex;
#else
typedef double fftw_complex[2];
typedef float fftwf_complex[2];
#endif

/* NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses) */

typedef enum fftw_r2r_kind {
  FFTW_R2HC,
  FFTW_HC2R,
  FFTW_DHT,
  FFTW_REDFT00,
  FFTW_REDFT01,
  FFTW_REDFT10,
  FFTW_REDFT11,
  FFTW_RODFT00,
  FFTW_RODFT01,
  FFTW_RODFT10,
  FFTW_RODFT11
} fftw_r2r_kind,
    fftwf_r2r_kind;

/* A length, with its strides on the input and on the output. */
typedef struct fftw_iodim {
  int n, is, os;
} fftw_iodim, fftwf_iodim;

typedef struct fftw_iodim64 {
  ptrdiff_t n, is, os;
} fftw_iodim64, fftwf_iodim64;

/* Each of these declares functions whose names start with P, for the real type R. */

/* clang-format off */
#define WINGBEAT_FFTW_BASIC(P, R) \
  P##plan P##plan_dft_1d(int n0, P##complex* in, P##complex* out, int sign, unsigned flags); \
  P##plan P##plan_dft_2d(int n0, int n1, P##complex* in, P##complex* out, int sign, \
                         unsigned flags); \
  P##plan P##plan_dft_3d(int n0, int n1, int n2, P##complex* in, P##complex* out, int sign, \
                         unsigned flags); \
  P##plan P##plan_dft(int rank, const int* n, P##complex* in, P##complex* out, int sign, \
                      unsigned flags); \
  P##plan P##plan_dft_r2c_1d(int n0, R* in, P##complex* out, unsigned flags); \
  P##plan P##plan_dft_r2c_2d(int n0, int n1, R* in, P##complex* out, unsigned flags); \
  P##plan P##plan_dft_r2c_3d(int n0, int n1, int n2, R* in, P##complex* out, unsigned flags); \
  P##plan P##plan_dft_r2c(int rank, const int* n, R* in, P##complex* out, unsigned flags); \
  P##plan P##plan_dft_c2r_1d(int n0, P##complex* in, R* out, unsigned flags); \
  P##plan P##plan_dft_c2r_2d(int n0, int n1, P##complex* in, R* out, unsigned flags); \
  P##plan P##plan_dft_c2r_3d(int n0, int n1, int n2, P##complex* in, R* out, unsigned flags); \
  P##plan P##plan_dft_c2r(int rank, const int* n, P##complex* in, R* out, unsigned flags); \
  P##plan P##plan_r2r_1d(int n0, R* in, R* out, P##r2r_kind kind0, unsigned flags); \
  P##plan P##plan_r2r_2d(int n0, int n1, R* in, R* out, P##r2r_kind kind0, P##r2r_kind kind1, \
                         unsigned flags); \
  P##plan P##plan_r2r_3d(int n0, int n1, int n2, R* in, R* out, P##r2r_kind kind0, \
                         P##r2r_kind kind1, P##r2r_kind kind2, unsigned flags); \
  P##plan P##plan_r2r(int rank, const int* n, R* in, R* out, const P##r2r_kind* kind, \
                      unsigned flags);

#define WINGBEAT_FFTW_MANY(In, Out) \
  int rank, const int* n, int howmany, In* in, const int* inembed, int istride, int idist, \
  Out* out, const int* onembed, int ostride, int odist

#define WINGBEAT_FFTW_ADVANCED(P, R) \
  P##plan P##plan_many_dft(WINGBEAT_FFTW_MANY(P##complex, P##complex), int sign, unsigned flags); \
  P##plan P##plan_many_dft_r2c(WINGBEAT_FFTW_MANY(R, P##complex), unsigned flags); \
  P##plan P##plan_many_dft_c2r(WINGBEAT_FFTW_MANY(P##complex, R), unsigned flags); \
  P##plan P##plan_many_r2r(WINGBEAT_FFTW_MANY(R, R), const P##r2r_kind* kind, unsigned flags);

#define WINGBEAT_FFTW_DIMS(D) int rank, const D* dims, int howmany_rank, const D* howmany_dims

/* G is plan_guru_ or plan_guru64_, and D is its type of dimension. */
#define WINGBEAT_FFTW_GURU(P, R, G, D) \
  P##plan P##G##dft(WINGBEAT_FFTW_DIMS(D), P##complex* in, P##complex* out, int sign, \
                    unsigned flags); \
  P##plan P##G##dft_r2c(WINGBEAT_FFTW_DIMS(D), R* in, P##complex* out, unsigned flags); \
  P##plan P##G##dft_c2r(WINGBEAT_FFTW_DIMS(D), P##complex* in, R* out, unsigned flags); \
  P##plan P##G##split_dft(WINGBEAT_FFTW_DIMS(D), R* ri, R* ii, R* ro, R* io, unsigned flags); \
  P##plan P##G##split_dft_r2c(WINGBEAT_FFTW_DIMS(D), R* in, R* ro, R* io, unsigned flags); \
  P##plan P##G##split_dft_c2r(WINGBEAT_FFTW_DIMS(D), R* ri, R* ii, R* out, unsigned flags); \
  P##plan P##G##r2r(WINGBEAT_FFTW_DIMS(D), R* in, R* out, const P##r2r_kind* kind, unsigned flags);

#define WINGBEAT_FFTW_PLANS(P, R) \
  void P##execute(P##plan plan); \
  void P##execute_dft(P##plan plan, P##complex* in, P##complex* out); \
  void P##execute_dft_r2c(P##plan plan, R* in, P##complex* out); \
  void P##execute_dft_c2r(P##plan plan, P##complex* in, R* out); \
  void P##execute_split_dft(P##plan plan, R* ri, R* ii, R* ro, R* io); \
  void P##execute_split_dft_r2c(P##plan plan, R* in, R* ro, R* io); \
  void P##execute_split_dft_c2r(P##plan plan, R* ri, R* ii, R* out); \
  void P##execute_r2r(P##plan plan, R* in, R* out); \
  P##plan P##copy_plan(P##plan plan); \
  void P##destroy_plan(P##plan plan); \
  double P##cost(P##plan plan); \
  double P##estimate_cost(P##plan plan); \
  void P##flops(P##plan plan, double* add, double* mul, double* fmas); \
  void P##print_plan(P##plan plan); \
  void P##fprint_plan(P##plan plan, FILE* file); \
  char* P##sprint_plan(P##plan plan);

#define WINGBEAT_FFTW_WISDOM(P) \
  typedef void (*P##write_char_func)(char character, void* data); \
  typedef int (*P##read_char_func)(void* data); \
  void P##export_wisdom(P##write_char_func write_char, void* data); \
  void P##export_wisdom_to_file(FILE* file); \
  int P##export_wisdom_to_filename(const char* path); \
  char* P##export_wisdom_to_string(void); \
  int P##import_wisdom(P##read_char_func read_char, void* data); \
  int P##import_wisdom_from_file(FILE* file); \
  int P##import_wisdom_from_filename(const char* path); \
  int P##import_wisdom_from_string(const char* text); \
  int P##import_system_wisdom(void); \
  void P##forget_wisdom(void);

#define WINGBEAT_FFTW_RUNTIME(P, R) \
  int P##init_threads(void); \
  void P##plan_with_nthreads(int nthreads); \
  int P##planner_nthreads(void); \
  void P##threads_set_callback( \
      void (*parallel_loop)(void* (*work)(char*), char* jobdata, size_t elsize, int njobs, \
                            void* data), \
      void* data); \
  void P##make_planner_thread_safe(void); \
  void P##set_timelimit(double seconds); \
  void P##cleanup(void); \
  void P##cleanup_threads(void); \
  void* P##malloc(size_t bytes); \
  R* P##alloc_real(size_t count); \
  P##complex* P##alloc_complex(size_t count); \
  void P##free(void* memory); \
  int P##alignment_of(R* array); \
  extern const char P##version[]; \
  extern const char P##cc[]; \
  extern const char P##codelet_optim[];

#define WINGBEAT_FFTW_ALL(P, R) \
  typedef struct P##plan_s* P##plan; \
  WINGBEAT_FFTW_BASIC(P, R) \
  WINGBEAT_FFTW_ADVANCED(P, R) \
  WINGBEAT_FFTW_GURU(P, R, plan_guru_, P##iodim) \
  WINGBEAT_FFTW_GURU(P, R, plan_guru64_, P##iodim64) \
  WINGBEAT_FFTW_PLANS(P, R) \
  WINGBEAT_FFTW_WISDOM(P) \
  WINGBEAT_FFTW_RUNTIME(P, R)

#ifdef __cplusplus
extern "C" {
#endif

WINGBEAT_FFTW_ALL(fftw_, double)
WINGBEAT_FFTW_ALL(fftwf_, float)

#ifdef __cplusplus
}
#endif
/* clang-format on */

/* NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses) */

#endif
