/* Each relocatable object announces itself as the program starts. After the last, their linked GPU code is registered,
   and each object registers its kernels and variables with it. */
#include <stdlib.h>


struct Wrapper {
    int magic;
    int version;
    const void* fatbin;
    const void** parts;
};

using Callback = void (*)(void**);

namespace {

alignas(8) const unsigned char linked_fatbin[] = {
#embed "linked.fatbin"
};
const void* parts[@COUNT@ + 1];
Wrapper linked = {0x466243b1, 2, linked_fatbin, parts};
Callback callbacks[@COUNT@];
int announced;
void** handle;

}  // namespace

extern "C" {

void** __cudaRegisterFatBinary(void* wrapper);
void __cudaRegisterFatBinaryEnd(void** handle);
void __cudaUnregisterFatBinary(void** handle);

static void announce(Callback callback, const Wrapper& part) {
    parts[announced] = part.fatbin;
    callbacks[announced] = callback;
    if (++announced == @COUNT@) {
        handle = __cudaRegisterFatBinary(&linked);
        for (Callback register_names : callbacks) {
            register_names(handle);
        }
        __cudaRegisterFatBinaryEnd(handle);
        atexit([] { __cudaUnregisterFatBinary(handle); });
    }
}

/* Naming each object's wrapper also draws that object out of a static library. */
#define MODULE(id)                                                                 \
    extern const Wrapper __fatbinwrap##id;                                         \
    void __cudaRegisterLinkedBinary##id(Callback callback, void*, void*, void*) { \
        announce(callback, __fatbinwrap##id);                                      \
    }
@MODULES@

}
