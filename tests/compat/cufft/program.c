/* An ordinary cuFFT program. Link it with -lcufft or with -lwingbeat_cufft, and -lcudart. */

#include <cuda_runtime_api.h>
#include <cufft.h>
#include <stdio.h>

int main(void) {
  cufftHandle plan;
  const cufftResult made = cufftPlan1d(&plan, 4, CUFFT_R2C, 1);
  if (made != CUFFT_SUCCESS) {
    printf("no plan: error %d\n", made);
    return 1;
  }

  cufftReal* data = NULL;
  if (cudaMallocManaged((void**)&data, 3 * sizeof(cufftComplex), cudaMemAttachGlobal)) return 1;
  for (int i = 0; i < 4; ++i) data[i] = (cufftReal)(i + 1);
  if (cufftExecR2C(plan, data, (cufftComplex*)data) || cudaDeviceSynchronize()) return 1;
  printf("bin 1: %g%+gi\n", data[2], data[3]);

  cufftDestroy(plan);
  cudaFree(data);
  return 0;
}
