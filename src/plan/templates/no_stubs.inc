/* Stands in for the launch stubs in a check. With extended lambdas, crt/host_runtime.h has defined this already. */
#ifndef __cudaRegisterBinary
static char __nv_init_managed_rt_with_module(void **) { return 0; }
#endif
