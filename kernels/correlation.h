/* Correlation of frames, across the ears and within one, and the peak of the result. */
#pragma once

#include <float.h>
#include <string.h>

#include "vector.h"

static const float EPSILON = (float)DBL_EPSILON; /* the original's guard against silence */

/* Gather one vector of channels from a frame of even size, windowed, and return its energy. */
INLINE vector gather(const float *signal, Frames f, vector *out) {
    const count row = EARS * f.lanes;
    vector even = ZERO, odd = ZERO;
    for (count n = 0; n < f.size; n += 2) {
        const vector x = f.window[n] * load(signal + n * row);
        const vector y = f.window[n + 1] * load(signal + (n + 1) * row);
        out[n] = x;
        out[n + 1] = y;
        even += x * x;
        odd += y * y;
    }
    return even + odd;
}

/* out[k] = sum over n of moved[n + k] * fixed[n], for LAGS_AT_ONCE lags and an even size.
 * Taking two samples at a time lets each load feed two sums. */
LOOP void correlate(const vector *moved, const vector *fixed, count size, vector *out) {
    vector sums[LAGS_AT_ONCE];
    UNROLLED for (int k = 0; k < LAGS_AT_ONCE; k++) sums[k] = ZERO;
    for (count n = 0; n < size; n += 2) {
        const vector first = fixed[n], second = fixed[n + 1];
        UNROLLED for (int k = 0; k <= LAGS_AT_ONCE; k++) {
            const vector x = moved[n + k];
            if (k < LAGS_AT_ONCE) sums[k] += x * first;
            if (k > 0) sums[k - 1] += x * second;
        }
    }
    UNROLLED for (int k = 0; k < LAGS_AT_ONCE; k++) out[k] = sums[k];
}

/* `out` is (frame, lag, lane), with lag zero in the middle and positive where the left ear is late. */
LOOP void cross_correlate(Frames f, count lags, void *scratch, float *out) {
    const count padded = f.size + lags + LAGS_AT_ONCE;
    vector *left = scratch, *right = left + padded, *sums = right + f.size;
    memset(left, 0, padded * sizeof(vector));
    for (count frame = 0; frame < f.frames; frame++)
        for (count lane = 0; lane < f.lanes; lane += WIDTH) {
            const float *signal = f.signal + frame * f.hop * EARS * f.lanes + lane;
            const vector left_energy = gather(signal, f, left + lags / 2);
            const vector right_energy = gather(signal + f.lanes, f, right);
            const vector scale = 1.0f / (root(left_energy) * root(right_energy) + EPSILON);
            for (count lag = 0; lag < lags; lag += LAGS_AT_ONCE)
                correlate(left + lag, right, f.size, sums + lag);
            for (count lag = 0; lag < lags; lag++)
                store(out + (frame * lags + lag) * f.lanes + lane, sums[lag] * scale);
        }
}

INLINE void clip_centre(vector *frame, count size, Clipping clipping, float ratio) {
    vector extreme = ZERO;
    for (count n = 0; n < size; n++) extreme = larger(extreme, magnitude(frame[n]));
    const vector threshold = ratio * extreme;
    for (count n = 0; n < size; n++) {
        const vector x = frame[n], sign = where(x < 0, splat(-1), splat(1));
        const vector kept = clipping == CLIP_KEEP ? x : clipping == CLIP_SIGN ? sign : x - sign * threshold;
        frame[n] = where(magnitude(x) > threshold, kept, ZERO);
    }
}

/* `out` is (frame, lag, ear, lane): unbiased, and 1 at lag zero unless the frame is silent. */
LOOP void autocorrelate(Frames f, count lags, Clipping clipping, float clip_ratio, void *scratch,
                        float *out) {
    const count row = EARS * f.lanes, padded = f.size + LAGS_AT_ONCE + 1;
    vector *clipped = scratch, *sums = clipped + padded;
    memset(clipped, 0, padded * sizeof(vector));
    for (count frame = 0; frame < f.frames; frame++)
        for (count at = 0; at < row; at += WIDTH) {
            gather(f.signal + frame * f.hop * row + at, f, clipped);
            clip_centre(clipped, f.size, clipping, clip_ratio);
            for (count lag = 0; lag < lags; lag += LAGS_AT_ONCE)
                correlate(clipped + lag, clipped, f.size - lag + lag % 2, sums + lag);
            const vector scale = where(sums[0] > 0, 1.0f / sums[0], ZERO);
            for (count lag = 0; lag < lags; lag++)
                store(out + (frame * lags + lag) * row + at,
                      sums[lag] * scale * ((float)f.size / (float)(f.size - lag)));
        }
}

/* `out` is (frame, 2, lane): where each curve peaks, counted from its middle, and how high.
 * A parabola through the neighbours refines both, except at either end. A flat curve peaks in the middle. */
LOOP void peaks(const float *curves, count frames, count lags, count lanes, float *out) {
    for (count frame = 0; frame < frames; frame++)
        for (count lane = 0; lane < lanes; lane += WIDTH) {
            const float *curve = curves + frame * lags * lanes + lane;
            vector height = splat(-INFINITY), position = ZERO, before = ZERO, after = ZERO;
            for (count lag = 0; lag < lags; lag++) {
                const vector value = load(curve + lag * lanes);
                const count reach = lag == 0 || lag == lags - 1 ? 0 : lanes;
                const mask higher = lag == lags / 2 ? value >= height : value > height;
                height = where(higher, value, height);
                position = where(higher, splat((float)(lag - lags / 2)), position);
                before = where(higher, load(curve + lag * lanes - reach), before);
                after = where(higher, load(curve + lag * lanes + reach), after);
            }
            const vector bend = (before - height) + (after - height);
            const vector shift = where(bend < 0, 0.5f * (before - after) / bend, ZERO);
            store(out + 2 * frame * lanes + lane, position + shift);
            store(out + (2 * frame + 1) * lanes + lane, height - 0.25f * (before - after) * shift);
        }
}
