#include <Python.h>

#include "scale.h"

static PyObject* scale(PyObject* module, PyObject* argument) {
    float number = (float)PyFloat_AsDouble(argument);
    void* on_gpu = NULL;
    if (PyErr_Occurred()) {
        return NULL;
    }
    cukiln_status status = scale_gpu_allocate(&on_gpu, sizeof number);
    status = status ? status : scale_gpu_copy(on_gpu, &number, sizeof number);
    status = status ? status : scale_run(cukiln_cover(1, 1), on_gpu);
    status = status ? status : scale_gpu_copy(&number, on_gpu, sizeof number);
    scale_gpu_free(on_gpu);
    return status ? PyErr_Format(PyExc_RuntimeError, "no usable GPU: %s", scale_gpu_message(status)) : PyFloat_FromDouble(number);
}

static PyMethodDef methods[] = {{"scale", scale, METH_O, "Scales a number on the GPU."}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "app", NULL, 0, methods};

PyMODINIT_FUNC PyInit_app(void) { return PyModuleDef_Init(&definition); }
