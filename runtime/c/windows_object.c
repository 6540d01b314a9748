/* The part of a Windows kernel library that is the same in all of them. It is compiled when cukiln is, so that
   `cukiln kernels` needs no compiler: it only adds the GPU code, and a jump for each launcher. */

#define CUKILN_INTERNAL
#include "variables.h"

/* Windows gives each argument an 8-byte slot, and the caller leaves room for those that came in registers. */
cukiln_status cukiln_launch_slots(const cukiln_launch* launch, void** slots, cukiln_entry* entry) {
    void* arguments[256];
    size_t at;
    for (at = 0; entry->passing[at]; ++at) {
        arguments[at] = entry->passing[at] == 'p' ? slots[at] : (void*)&slots[at];
    }
    return cukiln_launch_entry(entry, launch, arguments);
}

/* A launcher moves floating-point arguments to the integer registers, puts its entry in rax, and jumps here. */
__asm__(
    ".text\n"
    ".globl cukiln_launch_registers\n"
    ".seh_proc cukiln_launch_registers\n"
    "cukiln_launch_registers:\n"
    "    subq $40, %rsp\n"
    "    .seh_stackalloc 40\n"
    "    .seh_endprologue\n"
    "    movq %rdx, 56(%rsp)\n"
    "    movq %r8, 64(%rsp)\n"
    "    movq %r9, 72(%rsp)\n"
    "    leaq 56(%rsp), %rdx\n"
    "    movq %rax, %r8\n"
    "    call cukiln_launch_slots\n"
    "    addq $40, %rsp\n"
    "    ret\n"
    ".seh_endproc\n");
