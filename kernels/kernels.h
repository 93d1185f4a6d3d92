/* The inner loops of the front end and the localiser, as one table per instruction set.
 *
 * Arrays are contiguous float32. Filterbank signals are (sample, ear, lane): one frequency channel per
 * lane, padded to a multiple of WIDEST_VECTOR, so that every instruction set can use the same arrays. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum {
    EARS = 2,
    WIDEST_VECTOR = 16, /* floats */
    GAMMATONE_ORDER = 4,
    CASCADE_ROWS = 2 * GAMMATONE_ORDER, /* of a filter's state */
    DESIGN_ROWS = 6,
    LAGS_AT_ONCE = 10, /* enough running sums to keep the multipliers busy, few enough for 16 registers */
    CELL_BANDS = 32,
    CELL_TRAITS = 13,
    CELL_STATE_ROWS = 7,
    PEAK_SUMS = 3,
};

typedef ptrdiff_t count;

/* Windowed frames of a signal that begins with the samples held from earlier blocks. */
typedef struct {
    const float *held, *fresh, *window;
    count held_samples, frames, size, hop, lanes;
    float lowest; /* zero rectifies the samples as they are read, which saves a pass over memory */
} Frames;

/* (sample, ear) audio, and the filterbank that it goes into. */
typedef struct {
    const float *audio, *design;
    count samples, lanes;
} Sound;

/* From a filterbank's output to the mean power of frames that overlap by half. */
typedef struct {
    const float *weights; /* of the power, over the two hops of a frame */
    count channels, hop;
    count place; /* of the first sample in its hop */
    bool half_wave;
    float kept; /* of the smoothed level, from one sample to the next */
} Rates;

/* Groups of units, each with inputs of its own. Whole numbers take half the cache that floats would. */
typedef struct {
    const short *weights; /* (group, vector of units, input, lane), in units of `scale` */
    const float *biases;  /* (group, vector of units, lane) */
    count groups, units, inputs, frames;
    float scale, lowest;
} Layer;

/* Binaural cues by (frame, band), and a ratemap by (frame, band, ear). */
typedef struct {
    const float *itd, *ild, *ic, *ratemap, *centres_hz;
    count frames;
    bool is_start;
} Cells;

/* Azimuths in even steps up to 180 degrees, a whole number of them in each quarter. */
typedef struct {
    const float *lateral_deg, *reach_deg, *in_front;
    count azimuths;
} Circle;

/* What centre clipping leaves of a sample beyond the threshold. */
typedef enum { CLIP_KEEP, CLIP_SUBTRACT, CLIP_SIGN } Clipping;

typedef struct {
    const char *name;
    void (*gammatone)(Sound sound, bool envelope, float *state, float *out);
    void (*ratemap)(Sound sound, Rates rates, float *state, float *out);
    void (*half_wave)(const float *signal, count values, float *out);
    void (*biquad)(const float *signal, count samples, count lanes, const float *section, float *state,
                   float *out);
    void (*frame_means)(Frames frames, bool squared, float *out);
    void (*cross_correlate)(Frames frames, count lags, void *scratch, float *out, float *powers);
    void (*filter_and_correlate)(Sound sound, Frames frame, count place, count lags, float *state,
                                 float *ring, void *scratch, float *out, float *powers);
    void (*autocorrelate)(Frames frames, count lags, Clipping clipping, float clip_ratio, void *scratch,
                          float *out);
    void (*peaks)(const float *curves, count frames, count lags, count lanes, float lag_s, float *out);
    void (*resample)(const float *signal, count samples, const float *phases, count up, count down,
                     count taps, count first, count produced, float *out);
    void (*layer)(Layer layer, const float *inputs, float *out);
    void (*describe_cells)(Cells cells, float *state, float *out);
    void (*take_peaks)(float *shares, count frames, Circle circle, float *out);
} Kernels;

extern const Kernels baseline_kernels, avx2_kernels, avx512_kernels;

/* Room for three pairs of half frames, with their padding and their sums. */
static inline size_t correlation_scratch_bytes(count size, count lags) {
    return (size_t)6 * (size / 2 + lags + LAGS_AT_ONCE) * WIDEST_VECTOR * sizeof(float);
}
