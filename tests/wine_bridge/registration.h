/* The calls that a compiler generates, which no public header declares. */
void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFatBinaryEnd(void** handle);
void __cudaUnregisterFatBinary(void** handle);
void __cudaRegisterFunction(void** handle, const char* stub, char* device, const char* name, int limit, void* a, void* b,
                            void* c, void* d, void* e);
void __cudaRegisterVar(void** handle, char* shadow, char* device, const char* name, int is_extern, size_t size,
                       int is_constant, int is_global);
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, void* stream);
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, void* stream);
