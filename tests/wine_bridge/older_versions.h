/* The driver keeps this, for programs that also have to run on older drivers. CUDA 13's header names a later version. */
#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);
