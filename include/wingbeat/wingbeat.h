/* The C interface (C99 or later). Its problems, plans and views are those of the C++ headers.
 *
 * A function that can fail returns a status, and keeps a message for wingbeat_last_error. */

#ifndef WINGBEAT_WINGBEAT_H
#define WINGBEAT_WINGBEAT_H

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

typedef int wingbeat_status;
enum {
  WINGBEAT_OK = 0,
  WINGBEAT_INVALID_ARGUMENT = 1,
  WINGBEAT_OUT_OF_MEMORY = 2,
  WINGBEAT_DEVICE_ERROR = 3,
  WINGBEAT_IO_ERROR = 4,
  WINGBEAT_OTHER_ERROR = 5
};

enum { WINGBEAT_C2C = 0, WINGBEAT_R2C = 1, WINGBEAT_C2R = 2 };
enum { WINGBEAT_F32 = 0, WINGBEAT_F64 = 1 };
enum { WINGBEAT_FORWARD = 0, WINGBEAT_INVERSE = 1 };
enum { WINGBEAT_NORM_BACKWARD = 0, WINGBEAT_NORM_ORTHO = 1, WINGBEAT_NORM_FORWARD = 2 };
enum { WINGBEAT_INPUT = 0, WINGBEAT_OUTPUT = 1 };
enum { WINGBEAT_INTERLEAVED = 0, WINGBEAT_SPLIT = 1 };
enum { WINGBEAT_HOST = 0, WINGBEAT_DEVICE = 1 };
enum { WINGBEAT_INSTANT = 0, WINGBEAT_ESTIMATE = 1, WINGBEAT_MEASURE = 2 };

/* "major.minor.patch" */
const char* wingbeat_version(void);

/* The message of this thread's last failure, or "". It is valid until the thread's next failure. */
const char* wingbeat_last_error(void);

/* A problem is checked as a whole when it is planned or measured, so set its fields in any order.
 * A function that creates something sets its first argument to NULL if it fails. */

typedef struct wingbeat_problem wingbeat_problem;

wingbeat_status wingbeat_problem_create(wingbeat_problem** problem, int kind, int precision,
                                        int rank, const int64_t* shape);
/* From a spelling such as "r2c:f32:1080x1920:b64". */
wingbeat_status wingbeat_problem_parse(wingbeat_problem** problem, const char* spelling);
/* Takes NULL too. */
void wingbeat_problem_destroy(wingbeat_problem* problem);

wingbeat_status wingbeat_problem_set_batch(wingbeat_problem* problem, int64_t count);
wingbeat_status wingbeat_problem_set_axes(wingbeat_problem* problem, int count, const int* axes);
wingbeat_status wingbeat_problem_set_direction(wingbeat_problem* problem, int direction);
wingbeat_status wingbeat_problem_set_norm(wingbeat_problem* problem, int norm);
wingbeat_status wingbeat_problem_set_in_place(wingbeat_problem* problem, int in_place);

/* `side` is WINGBEAT_INPUT or WINGBEAT_OUTPUT. There is one stride for each axis of the shape. */
wingbeat_status wingbeat_problem_set_strides(wingbeat_problem* problem, int side,
                                             const int64_t* strides);
wingbeat_status wingbeat_problem_set_distance(wingbeat_problem* problem, int side,
                                              int64_t distance);
wingbeat_status wingbeat_problem_set_layout(wingbeat_problem* problem, int side, int layout);
/* The elements, real or complex, that one side's memory must hold. */
wingbeat_status wingbeat_problem_size(const wingbeat_problem* problem, int side, int64_t* size);

/* Start from WINGBEAT_PLAN_OPTIONS_INIT. Later releases add fields at the end, and learn from
 * `struct_bytes` which of them a program knows. */
typedef struct wingbeat_plan_options {
  size_t struct_bytes;
  /* "cpu", "cuda", "cuda:N" or "auto" */
  const char* device;
  int effort;
  int threads;
  int may_overwrite_input;
  size_t max_workspace_bytes;
  double time_limit_seconds;
} wingbeat_plan_options;

#define WINGBEAT_PLAN_OPTIONS_INIT \
  { sizeof(wingbeat_plan_options), "cpu", WINGBEAT_ESTIMATE, 0, 0, SIZE_MAX, 5.0 }

/* Any number of threads may use one plan at once. */
typedef struct wingbeat_plan wingbeat_plan;

/* `options` may be NULL. The plan keeps a copy of the problem. */
wingbeat_status wingbeat_plan_create(wingbeat_plan** plan, const wingbeat_problem* problem,
                                     const wingbeat_plan_options* options);
/* Takes NULL too. */
void wingbeat_plan_destroy(wingbeat_plan* plan);

wingbeat_status wingbeat_plan_workspace_bytes(const wingbeat_plan* plan, size_t* bytes);
/* The trips to memory, for people to read. The text lives as long as the plan. */
wingbeat_status wingbeat_plan_explain(const wingbeat_plan* plan, const char** text);

/* Runs a plan on host memory. Sizes count the elements of each side: real or complex numbers. An
 * in-place plan takes one address twice. */
wingbeat_status wingbeat_execute(const wingbeat_plan* plan, const void* input, int64_t input_size,
                                 void* output, int64_t output_size);

typedef struct wingbeat_view {
  void* data;
  /* The second array of split data, or else NULL. */
  void* imaginary;
  int64_t size;
  /* WINGBEAT_HOST or WINGBEAT_DEVICE */
  int space;
} wingbeat_view;

/* Runs a plan on any memory. `stream` is a cudaStream_t or NULL. With a `workspace_bytes` of 0,
 * workspace comes from the shared pool. */
wingbeat_status wingbeat_execute_views(const wingbeat_plan* plan, const wingbeat_view* input,
                                       const wingbeat_view* output, void* stream, void* workspace,
                                       size_t workspace_bytes);

wingbeat_status wingbeat_save_wisdom(const char* path);
wingbeat_status wingbeat_load_wisdom(const char* path);
wingbeat_status wingbeat_forget_wisdom(void);
/* Frees pooled workspace, and the tables that no plan uses. */
wingbeat_status wingbeat_clear_caches(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*, readability-identifier-naming) */

#endif
