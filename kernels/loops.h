/* The one source of every loop. Whoever includes it chooses the TARGET and the vector WIDTH. */
#include "cells.h"
#include "correlation.h"
#include "filters.h"
#include "gammatone.h"
#include "layer.h"

const Kernels KERNELS = {
    NAME,           gammatone,   ratemap,         half_wave,
    biquad,         frame_means, cross_correlate, filter_and_correlate,
    autocorrelate,  peaks,       resample,        layer,
    describe_cells, take_peaks,
};
