#include "../include/cukiln/types.h"

/* Words for the failures that a program's user can do something about. Null for the rest. */
static const char* cukiln_sentence_for(cukiln_status status) {
    switch (status) {
        case CUKILN_OK: return "No error.";
        case CUKILN_NO_DRIVER:
        case 34: /* A stub in place of the driver. */
            return "This program needs an NVIDIA graphics card, and its driver was not found. If the computer has such "
                   "a card, install the driver from https://www.nvidia.com/drivers and start the program again.";
        case CUKILN_OLD_DRIVER:
        case 36:  /* A call needs a newer driver. */
        case 222: /* So does the PTX. */
            return "The NVIDIA graphics driver is too old for this program. Install the latest one from "
                   "https://www.nvidia.com/drivers and start the program again.";
        case CUKILN_NO_GPU:
            return "This program needs an NVIDIA graphics card, and none was found. Check that the computer has one, "
                   "and that it is switched on.";
        case CUKILN_NO_CODE_FOR_GPU:
            return "This program was not made for this model of NVIDIA graphics card. Ask its makers for a version "
                   "that supports the card, or use a newer card.";
        case CUKILN_OUT_OF_MEMORY:
            return "The graphics card has run out of memory. Close other programs that use it, or try a smaller job.";
        case 803: /* The driver's two halves differ. */
        case 804:
            return "The NVIDIA graphics driver is not installed properly. Restart the computer, and if that does not "
                   "help, install the driver again from https://www.nvidia.com/drivers.";
        case CUKILN_NO_COMPILER:
            return "A part of this program, NVIDIA's NVRTC library, is missing or damaged. Install the program again.";
        case CUKILN_COMPILE_ERROR: return "The code for the graphics card has an error.";
        case CUKILN_NOT_FOUND: return "The code for the graphics card has no kernel or variable of that name.";
        case CUKILN_WRONG_ARGUMENTS: return "A kernel was given arguments that do not fit its parameters.";
        case CUKILN_FAILED: return "The code for the graphics card could not be made ready.";
        default: return NULL;
    }
}
