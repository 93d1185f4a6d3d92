/* The inner loops of the front end, as one table per instruction set.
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
    LAGS_AT_ONCE = 10, /* enough running sums to keep the multipliers busy, few enough for 16 registers */
};

typedef ptrdiff_t count;

/* Windowed frames of a signal that begins with the samples held from earlier blocks. */
typedef struct {
    const float *held, *fresh, *window;
    count held_samples, frames, size, hop, lanes;
    float lowest; /* zero rectifies the samples as they are read, which saves a pass over memory */
} Frames;

/* What centre clipping leaves of a sample beyond the threshold. */
typedef enum { CLIP_KEEP, CLIP_SUBTRACT, CLIP_SIGN } Clipping;

typedef struct {
    const char *name;
    void (*gammatone)(const float *audio, count samples, const float *design, count lanes, bool envelope,
                      float *state, float *out);
    void (*half_wave)(const float *signal, count values, float *out);
    void (*biquad)(const float *signal, count samples, count lanes, const float *section, float *state,
                   float *out);
    void (*frame_means)(Frames frames, bool squared, float *out);
    void (*cross_correlate)(Frames frames, count lags, void *scratch, float *out);
    void (*autocorrelate)(Frames frames, count lags, Clipping clipping, float clip_ratio, void *scratch,
                          float *out);
    void (*peaks)(const float *curves, count frames, count lags, count lanes, float *out);
    void (*resample)(const float *signal, count samples, const float *phases, count up, count down,
                     count taps, count first, count produced, float *out);
} Kernels;

extern const Kernels baseline_kernels, avx2_kernels, avx512_kernels;

/* Room for three pairs of half frames, with their padding and their sums. */
static inline size_t correlation_scratch_bytes(count size, count lags) {
    return (size_t)6 * (size / 2 + lags + LAGS_AT_ONCE) * WIDEST_VECTOR * sizeof(float);
}
