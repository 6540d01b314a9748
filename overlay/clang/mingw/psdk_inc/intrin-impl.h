/* MinGW defines each intrinsic that __has_builtin denies. In the device pass it denies the host's builtins, which still
   cannot be redefined. That pass emits no host code, so their prototypes are enough. */
#pragma push_macro("__has_builtin")
#ifdef __CUDA_ARCH__
#undef __has_builtin
#define __has_builtin(name) 1
#endif
#include_next <psdk_inc/intrin-impl.h>
#pragma pop_macro("__has_builtin")
