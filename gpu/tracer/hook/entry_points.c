/* The smallest library that CUDA and NVTX will accept as a tool. It is embedded in the program,
 * which fills in the two pointers; see cuda_watch.hpp. */

void (*cofactor_on_cuda_start)(void);
int (*cofactor_on_nvtx_start)(const void* (*get_export_table)(unsigned));

int InitializeInjection(void) {
  if (cofactor_on_cuda_start) cofactor_on_cuda_start();
  return 1;
}

int InitializeInjectionNvtx2(const void* (*get_export_table)(unsigned)) {
  return cofactor_on_nvtx_start ? cofactor_on_nvtx_start(get_export_table) : 0;
}
