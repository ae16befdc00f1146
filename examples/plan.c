/* A plan from C. */

#include <stdio.h>

#include <wingbeat/wingbeat.h>

int main(void) {
  const float samples[4] = {1, 2, 3, 4};
  float bins[3][2];

  wingbeat_problem* problem = NULL;
  wingbeat_plan* plan = NULL;
  const int failed = wingbeat_problem_parse(&problem, "r2c:f32:4") != WINGBEAT_OK ||
                     wingbeat_plan_create(&plan, problem, NULL) != WINGBEAT_OK ||
                     wingbeat_execute(plan, samples, 4, bins, 3) != WINGBEAT_OK;
  if (failed) fprintf(stderr, "%s\n", wingbeat_last_error());
  wingbeat_plan_destroy(plan);
  wingbeat_problem_destroy(problem);

  if (!failed) printf("bin 1: %g%+gi\n", bins[1][0], bins[1][1]);
  return failed;
}
