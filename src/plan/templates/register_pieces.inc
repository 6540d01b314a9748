/* This file's kernels are in @COUNT@ fatbins that lie end to end. nvcc's own code registers the first. */
static void **__cukiln_handles[@COUNT@];
static __fatBinC_Wrapper_t __cukiln_wrappers[@COUNT@];

static void __cukiln_unregister_pieces(void) {
    for (int piece = 1; piece < @COUNT@; ++piece) {
        __cudaUnregisterFatBinary(__cukiln_handles[piece]);
    }
}

static void __cukiln_register_pieces(void) {
    /* The compiler must not see where this points: it was told that the fatbin is empty. */
    const unsigned long long *volatile fatbin = __fatDeviceText.data;
    for (int piece = 1; piece < @COUNT@; ++piece) {
        /* A fatbin's header is two words, and the second is the size of the rest. */
        fatbin = fatbin + 2 + (fatbin[1] + 7) / 8;
        __cukiln_wrappers[piece] = __fatDeviceText;
        __cukiln_wrappers[piece].data = fatbin;
        void **handle = __cukiln_handles[piece] = __cudaRegisterFatBinary(&__cukiln_wrappers[piece]);
        switch (piece) {
@CASES@
            default: break;
        }
        __cudaRegisterFatBinaryEnd(handle);
    }
    atexit(__cukiln_unregister_pieces);
}
