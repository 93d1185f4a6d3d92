/* The Python face of the kernels: checks every array, then runs a loop without the GIL.
 * twoears_expert/frontend/_kernels.pyi gives the shapes. */
#include "arguments.h"
#include "denormals.h"

static const Kernels *supported[3], *chosen;
static int supported_count;

#define RUN(call)                                    \
    do {                                             \
        const Kernels *kernels = chosen;             \
        PyThreadState *thread = PyEval_SaveThread(); \
        const uint64_t mode = float_mode();          \
        set_float_mode(mode | FLUSH_TO_ZERO);        \
        kernels->call;                               \
        set_float_mode(mode);                        \
        PyEval_RestoreThread(thread);                \
    } while (0)

static void *correlation_scratch(count size, count lags) {
    void *scratch;
    const int failed =
        posix_memalign(&scratch, WIDEST_VECTOR * sizeof(float), correlation_scratch_bytes(size, lags));
    return failed ? NULL : scratch;
}

static PyObject *gammatone(PyObject *module, PyObject *args) {
    ARRAY(audio);
    ARRAY(design);
    ARRAY(state);
    ARRAY(out);
    int envelope;
    if (!PyArg_ParseTuple(args, "O&O&pO&O&", readable, &audio, readable, &design, &envelope, writable, &state,
                          writable, &out))
        return NULL;
    REQUIRE(SHAPED(audio, ANY, EARS) && SHAPED(design, DESIGN_ROWS, WHOLE_VECTORS));
    const count samples = audio.shape[0], lanes = design.shape[1];
    REQUIRE(SHAPED(state, 2 * CASCADE_ROWS, EARS, lanes) && SHAPED(out, samples, EARS, lanes));
    RUN(gammatone((Sound){audio.buf, design.buf, samples, lanes}, envelope, state.buf, out.buf));
    Py_RETURN_NONE;
}

static PyObject *ratemap(PyObject *module, PyObject *args) {
    ARRAY(audio);
    ARRAY(design);
    ARRAY(weights);
    ARRAY(state);
    ARRAY(out);
    int half_wave;
    float kept;
    Py_ssize_t place;
    if (!PyArg_ParseTuple(args, "O&O&pfO&nO&O&", readable, &audio, readable, &design, &half_wave, &kept,
                          readable, &weights, &place, writable, &state, writable, &out))
        return NULL;
    REQUIRE(SHAPED(audio, ANY, EARS) && SHAPED(design, DESIGN_ROWS, WHOLE_VECTORS) &&
            SHAPED(weights, 2, ANY));
    const count samples = audio.shape[0], lanes = design.shape[1], hop = weights.shape[1];
    REQUIRE(0 <= place && place < hop && SHAPED(state, 2 * CASCADE_ROWS, EARS, lanes));
    REQUIRE(SHAPED(out, (place + samples) / hop, ANY, EARS) && out.shape[1] <= lanes);
    const Rates rates = {weights.buf, out.shape[1], hop, place, half_wave, kept};
    RUN(ratemap((Sound){audio.buf, design.buf, samples, lanes}, rates, state.buf, out.buf));
    Py_RETURN_NONE;
}

static PyObject *half_wave(PyObject *module, PyObject *args) {
    ARRAY(signal);
    ARRAY(out);
    if (!PyArg_ParseTuple(args, "O&O&", readable, &signal, writable, &out)) return NULL;
    REQUIRE(SHAPED(signal, ANY, EARS, WHOLE_VECTORS));
    const count samples = signal.shape[0], lanes = signal.shape[2];
    REQUIRE(SHAPED(out, samples, EARS, lanes));
    RUN(half_wave(signal.buf, samples * EARS * lanes, out.buf));
    Py_RETURN_NONE;
}

static PyObject *biquad(PyObject *module, PyObject *args) {
    ARRAY(signal);
    ARRAY(section);
    ARRAY(state);
    ARRAY(out);
    if (!PyArg_ParseTuple(args, "O&O&O&O&", readable, &signal, readable, &section, writable, &state, writable,
                          &out))
        return NULL;
    REQUIRE(SHAPED(signal, ANY, EARS, WHOLE_VECTORS) && SHAPED(section, 6));
    const count samples = signal.shape[0], lanes = signal.shape[2];
    REQUIRE(SHAPED(state, 2, EARS, lanes) && SHAPED(out, samples, EARS, lanes));
    RUN(biquad(signal.buf, samples, lanes, section.buf, state.buf, out.buf));
    Py_RETURN_NONE;
}

static PyObject *frame_means(PyObject *module, PyObject *args) {
    SPAN(span);
    ARRAY(out);
    int squared;
    if (!PyArg_ParseTuple(args, "O&pO&", spanned, &span, &squared, writable, &out)) return NULL;
    const Frames f = span.frames;
    REQUIRE(SHAPED(out, f.frames, EARS, f.lanes));
    RUN(frame_means(f, squared, out.buf));
    Py_RETURN_NONE;
}

static PyObject *cross_correlate(PyObject *module, PyObject *args) {
    SPAN(span);
    ARRAY(out);
    ARRAY(powers);
    if (!PyArg_ParseTuple(args, "O&O&O&", spanned, &span, writable, &out, writable, &powers)) return NULL;
    const Frames f = span.frames;
    REQUIRE(SHAPED(out, f.frames, ANY, f.lanes) && SHAPED(powers, f.frames, EARS, f.lanes));
    const count lags = out.shape[1];
    REQUIRE(lags % 2 == 1 && lags < 2 * f.size);
    void *scratch = correlation_scratch(f.size, lags);
    if (!scratch) return PyErr_NoMemory();
    RUN(cross_correlate(f, lags, scratch, out.buf, powers.buf));
    free(scratch);
    Py_RETURN_NONE;
}

static PyObject *filter_and_correlate(PyObject *module, PyObject *args) {
    ARRAY(audio);
    ARRAY(design);
    ARRAY(window);
    ARRAY(state);
    ARRAY(ring);
    ARRAY(out);
    ARRAY(powers);
    int half_wave;
    Py_ssize_t place;
    if (!PyArg_ParseTuple(args, "O&O&pO&nO&O&O&O&", readable, &audio, readable, &design, &half_wave, readable,
                          &window, &place, writable, &state, writable, &ring, writable, &out, writable,
                          &powers))
        return NULL;
    REQUIRE(SHAPED(audio, ANY, EARS) && SHAPED(design, DESIGN_ROWS, WHOLE_VECTORS) && SHAPED(window, ANY));
    const count samples = audio.shape[0], lanes = design.shape[1], size = window.shape[0], hop = size / 2;
    REQUIRE(0 <= place && place < size && size % 2 == 0 && SHAPED(state, 2 * CASCADE_ROWS, EARS, lanes));
    REQUIRE(SHAPED(ring, size, EARS, lanes) && SHAPED(out, (place % hop + samples) / hop, ANY, lanes));
    const count lags = out.shape[1];
    REQUIRE(lags % 2 == 1 && lags < 2 * size && SHAPED(powers, out.shape[0], EARS, lanes));
    void *scratch = correlation_scratch(size, lags);
    if (!scratch) return PyErr_NoMemory();
    const Frames frame = {NULL, NULL, window.buf, hop, 1, size, hop, lanes, half_wave ? 0 : -FLT_MAX};
    RUN(filter_and_correlate((Sound){audio.buf, design.buf, samples, lanes}, frame, place, lags, state.buf,
                             ring.buf, scratch, out.buf, powers.buf));
    free(scratch);
    Py_RETURN_NONE;
}

static PyObject *autocorrelate(PyObject *module, PyObject *args) {
    SPAN(span);
    ARRAY(out);
    int clipping;
    float clip_ratio;
    if (!PyArg_ParseTuple(args, "O&ifO&", spanned, &span, &clipping, &clip_ratio, writable, &out))
        return NULL;
    const Frames f = span.frames;
    REQUIRE(SHAPED(out, f.frames, ANY, EARS, f.lanes));
    const count lags = out.shape[1];
    REQUIRE(0 < lags && lags <= f.size && CLIP_KEEP <= clipping && clipping <= CLIP_SIGN);
    void *scratch = correlation_scratch(f.size, lags);
    if (!scratch) return PyErr_NoMemory();
    RUN(autocorrelate(f, lags, clipping, clip_ratio, scratch, out.buf));
    free(scratch);
    Py_RETURN_NONE;
}

static PyObject *peaks(PyObject *module, PyObject *args) {
    ARRAY(curves);
    ARRAY(out);
    float lag_s;
    if (!PyArg_ParseTuple(args, "O&fO&", readable, &curves, &lag_s, writable, &out)) return NULL;
    REQUIRE(SHAPED(curves, ANY, ANY, WHOLE_VECTORS));
    const count frames = curves.shape[0], lags = curves.shape[1], lanes = curves.shape[2];
    REQUIRE(lags > 0 && SHAPED(out, 2, frames, lanes));
    RUN(peaks(curves.buf, frames, lags, lanes, lag_s, out.buf));
    Py_RETURN_NONE;
}

static PyObject *resample(PyObject *module, PyObject *args) {
    ARRAY(signal);
    ARRAY(phases);
    ARRAY(out);
    Py_ssize_t down, first;
    if (!PyArg_ParseTuple(args, "O&O&nnO&", readable, &signal, readable, &phases, &down, &first, writable,
                          &out))
        return NULL;
    REQUIRE(SHAPED(signal, EARS, ANY) && SHAPED(phases, ANY, WHOLE_VECTORS) && SHAPED(out, ANY, EARS));
    const count samples = signal.shape[1], up = phases.shape[0], taps = phases.shape[1],
                produced = out.shape[0];
    REQUIRE(up > 0 && 0 < down && down < LONGEST_STEP && 0 <= first && first < LONGEST_STEP);
    REQUIRE(produced == 0 || (first + (produced - 1) * down) / up + taps <= samples);
    RUN(resample(signal.buf, samples, phases.buf, up, down, taps, first, produced, out.buf));
    Py_RETURN_NONE;
}

static PyObject *layer(PyObject *module, PyObject *args) {
    ARRAY(inputs);
    ARRAY(weights);
    ARRAY(biases);
    ARRAY(out);
    float scale, lowest;
    if (!PyArg_ParseTuple(args, "O&O&fO&fO&", readable, &inputs, whole, &weights, &scale, readable, &biases,
                          &lowest, writable, &out))
        return NULL;
    REQUIRE(SHAPED(inputs, ANY, ANY, ANY) && SHAPED(out, ANY, inputs.shape[1], 1));
    const count groups = inputs.shape[2];
    REQUIRE(groups > 0 && out.shape[0] % groups == 0);
    const count units = out.shape[0] / groups, vectors = (units + WIDEST_VECTOR - 1) / WIDEST_VECTOR;
    REQUIRE(SHAPED(weights, groups, vectors, inputs.shape[0], WIDEST_VECTOR));
    REQUIRE(SHAPED(biases, groups, vectors, WIDEST_VECTOR));
    const Layer l = {weights.buf, biases.buf, groups, units, inputs.shape[0], out.shape[1], scale, lowest};
    RUN(layer(l, inputs.buf, out.buf));
    Py_RETURN_NONE;
}

static PyObject *describe_cells(PyObject *module, PyObject *args) {
    ARRAY(itd);
    ARRAY(ild);
    ARRAY(ic);
    ARRAY(rates);
    ARRAY(centres_hz);
    ARRAY(state);
    ARRAY(out);
    int is_start;
    if (!PyArg_ParseTuple(args, "(O&O&O&O&)O&pO&O&", readable, &itd, readable, &ild, readable, &ic, readable,
                          &rates, readable, &centres_hz, &is_start, writable, &state, writable, &out))
        return NULL;
    REQUIRE(SHAPED(out, CELL_TRAITS, ANY, CELL_BANDS) && SHAPED(state, CELL_STATE_ROWS, CELL_BANDS));
    const count frames = out.shape[1];
    REQUIRE(SHAPED(itd, frames, CELL_BANDS) && SHAPED(ild, frames, CELL_BANDS) &&
            SHAPED(ic, frames, CELL_BANDS));
    REQUIRE(SHAPED(rates, frames, CELL_BANDS, EARS) && SHAPED(centres_hz, CELL_BANDS));
    const Cells cells = {itd.buf, ild.buf, ic.buf, rates.buf, centres_hz.buf, frames, is_start};
    RUN(describe_cells(cells, state.buf, out.buf));
    Py_RETURN_NONE;
}

static PyObject *take_peaks(PyObject *module, PyObject *args) {
    ARRAY(shares);
    ARRAY(circle);
    ARRAY(out);
    if (!PyArg_ParseTuple(args, "O&O&O&", writable, &shares, readable, &circle, writable, &out)) return NULL;
    REQUIRE(SHAPED(shares, ANY, ANY) && SHAPED(out, shares.shape[0], PEAK_SUMS));
    const count azimuths = shares.shape[1];
    REQUIRE(azimuths > 0 && azimuths % 4 == 0 && SHAPED(circle, 3, azimuths));
    const float *rows = circle.buf;
    RUN(take_peaks(shares.buf, out.shape[0], (Circle){rows, rows + azimuths, rows + 2 * azimuths, azimuths},
                   out.buf));
    Py_RETURN_NONE;
}

static PyObject *instruction_sets(PyObject *module, PyObject *nothing) {
    PyObject *names = PyTuple_New(supported_count);
    for (int index = 0; names && index < supported_count; index++) {
        PyObject *name = PyUnicode_FromString(supported[index]->name);
        if (!name || PyTuple_SetItem(names, index, name) < 0) Py_CLEAR(names);
    }
    return names;
}

static PyObject *use(PyObject *module, PyObject *args) {
    const char *name;
    if (!PyArg_ParseTuple(args, "s", &name)) return NULL;
    for (int index = 0; index < supported_count; index++)
        if (strcmp(name, supported[index]->name) == 0) {
            chosen = supported[index];
            Py_RETURN_NONE;
        }
    return PyErr_Format(PyExc_ValueError, "this processor cannot run %s", name);
}

static void choose_widest_vectors(void) {
    supported_count = 0;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) supported[supported_count++] = &avx512_kernels;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        supported[supported_count++] = &avx2_kernels;
#endif
    supported[supported_count++] = &baseline_kernels;
    chosen = supported[0];
}

static PyMethodDef functions[] = {
    {"gammatone", gammatone, METH_VARARGS, NULL},
    {"ratemap", ratemap, METH_VARARGS, NULL},
    {"half_wave", half_wave, METH_VARARGS, NULL},
    {"biquad", biquad, METH_VARARGS, NULL},
    {"frame_means", frame_means, METH_VARARGS, NULL},
    {"cross_correlate", cross_correlate, METH_VARARGS, NULL},
    {"filter_and_correlate", filter_and_correlate, METH_VARARGS, NULL},
    {"autocorrelate", autocorrelate, METH_VARARGS, NULL},
    {"peaks", peaks, METH_VARARGS, NULL},
    {"resample", resample, METH_VARARGS, NULL},
    {"layer", layer, METH_VARARGS, NULL},
    {"describe_cells", describe_cells, METH_VARARGS, NULL},
    {"take_peaks", take_peaks, METH_VARARGS, NULL},
    {"instruction_sets", instruction_sets, METH_NOARGS, NULL},
    {"use", use, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_kernels", .m_size = -1,
                                 .m_methods = functions};

PyMODINIT_FUNC PyInit__kernels(void) {
    choose_widest_vectors();
    PyObject *module = PyModule_Create(&definition);
    if (module && PyModule_AddIntMacro(module, WIDEST_VECTOR) < 0) Py_CLEAR(module);
    return module;
}
