/* Borrowing NumPy's arrays, and checking their shapes. */
#pragma once

#define Py_LIMITED_API 0x030b0000
#include <Python.h>
#include <float.h>
#include <string.h>

#include "kernels.h"

/* An array argument, released on every path out of the function. */
#define ARRAY(name) Py_buffer name __attribute__((cleanup(PyBuffer_Release))) = {0}
#define SHAPED(array, ...) \
    shaped(&array, sizeof((count[]){__VA_ARGS__}) / sizeof(count), (count[]){__VA_ARGS__})
#define REQUIRE(condition) \
    if (!(condition)) return PyErr_Format(PyExc_ValueError, "%s needs %s", __func__, #condition)

enum { ANY = -1, WHOLE_VECTORS = -2, LONGEST_STEP = 1 << 30 };

static int borrow(PyObject *object, Py_buffer *array, int flags, const char *format) {
    if (PyObject_GetBuffer(object, array, flags | PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) < 0) return 0;
    if (array->format && strcmp(array->format, format) == 0) return 1;
    PyErr_SetString(PyExc_ValueError,
                    *format == 'f' ? "kernels need float32 arrays" : "weights must be int16");
    return 0;
}

static int readable(PyObject *object, void *array) { return borrow(object, array, 0, "f"); }
static int writable(PyObject *object, void *array) { return borrow(object, array, PyBUF_WRITABLE, "f"); }
static int whole(PyObject *object, void *array) { return borrow(object, array, 0, "h"); }

static bool shaped(const Py_buffer *array, int axes, const count *sizes) {
    if (array->ndim != axes) return false;
    for (int axis = 0; axis < axes; axis++) {
        const count size = array->shape[axis], wanted = sizes[axis];
        if (wanted == WHOLE_VECTORS ? size % WIDEST_VECTOR != 0 : wanted != ANY && size != wanted)
            return false;
    }
    return true;
}

/* The arrays behind some Frames, released on every path out of the function. */
typedef struct {
    Py_buffer held, fresh, window;
    Frames frames;
} Span;

static void release_span(Span *span) {
    PyBuffer_Release(&span->held);
    PyBuffer_Release(&span->fresh);
    PyBuffer_Release(&span->window);
}

#define SPAN(name) Span name __attribute__((cleanup(release_span))) = {0}

/* Read framing.py's Span, and check that its frames lie inside its arrays. */
static int spanned(PyObject *tuple, void *into) {
    Span *span = into;
    Py_ssize_t hop, frames;
    int half_wave;
    if (!PyArg_ParseTuple(tuple, "O&O&O&npn", readable, &span->held, readable, &span->fresh, readable,
                          &span->window, &hop, &half_wave, &frames))
        return 0;
    if (SHAPED(span->fresh, ANY, EARS, WHOLE_VECTORS) &&
        SHAPED(span->held, ANY, EARS, span->fresh.shape[2]) && SHAPED(span->window, ANY)) {
        const count held = span->held.shape[0], size = span->window.shape[0];
        const count spare = held + span->fresh.shape[0] - size;
        span->frames =
            (Frames){span->held.buf,       span->fresh.buf,         span->window.buf, held, frames, size, hop,
                     span->fresh.shape[2], half_wave ? 0 : -FLT_MAX};
        if (hop > 0 && size > 0 && size % 2 == 0 && spare >= 0 && frames <= spare / hop + 1) return 1;
    }
    PyErr_SetString(PyExc_ValueError, "the span's frames do not fit its arrays");
    return 0;
}
