// Go compiles the C files in a package's folder, so the library needs no link options. For Windows:
//
//	go generate && GOOS=windows CGO_ENABLED=1 CC=x86_64-w64-mingw32-gcc go build
package main

//go:generate cukiln kernels scale.cu -o scale.c --arch 75,90

// #include "scale.h"
import "C"

import (
	"fmt"
	"os"
	"unsafe"
)

func check(status C.cukiln_status) {
	if status != C.CUKILN_OK {
		fmt.Fprintln(os.Stderr, "no usable GPU:", C.GoString(C.scale_gpu_message(status)))
		os.Exit(77)
	}
}

func main() {
	number := C.float(21)
	var onGPU unsafe.Pointer
	check(C.scale_gpu_allocate(&onGPU, 4))
	check(C.scale_gpu_copy(onGPU, unsafe.Pointer(&number), 4))
	check(C.scale_run(C.cukiln_cover(1, 1), (*C.float)(onGPU)))
	check(C.scale_gpu_copy(unsafe.Pointer(&number), onGPU, 4))
	fmt.Println(number)
}
