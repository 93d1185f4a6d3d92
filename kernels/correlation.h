/* Correlation of frames, across the ears and within one, and the peak of the result. */
#pragma once

#include <float.h>
#include <string.h>

#include "gammatone.h"
#include "vector.h"

static const float EPSILON = (float)DBL_EPSILON; /* the original's guard against silence */

/* out[k] = sum over n of moved[n + k] * fixed[n], for LAGS_AT_ONCE lags.
 * Taking two samples at a time lets each load feed two sums. `volatile` makes that exactly one
 * load: left alone, GCC either repeats it or keeps samples in the registers that the sums need. */
LOOP void correlate(const volatile vector *moved, const vector *fixed, count size, vector *out) {
    vector sums[LAGS_AT_ONCE];
    UNROLLED for (int k = 0; k < LAGS_AT_ONCE; k++) sums[k] = ZERO;
    for (count n = 0; n + 1 < size; n += 2) {
        const vector first = fixed[n], second = fixed[n + 1];
        UNROLLED for (int k = 0; k <= LAGS_AT_ONCE; k++) {
            const vector x = moved[n + k];
            if (k < LAGS_AT_ONCE) sums[k] += x * first;
            if (k > 0) sums[k - 1] += x * second;
        }
    }
    UNROLLED for (int k = 0; k < LAGS_AT_ONCE; k++) out[k] = sums[k];
    if (size % 2)
        for (int k = 0; k < LAGS_AT_ONCE; k++) out[k] += moved[size - 1 + k] * fixed[size - 1];
}

/* Karatsuba's trick, which saves a quarter of the work. With each ear split into even and odd samples,
 * the even and odd lags need four half-length correlations. These three give the same:
 *     shared    = left odd x (right even + right odd)
 *     even lags = shared + (left even - left odd) x right even
 *     odd lags  = shared + (next left even - left odd) x right odd */
enum { SHARED, EVEN, ODD, TERMS };

typedef struct {
    vector *left, *right, *sums;
} Term;

/* Window one vector of channels into the terms, `lead` places in on the left. Returns the normaliser,
 * and leaves each ear's mean square in `powers`. */
INLINE vector split_frame(Frames f, count frame, count lane, count lead, const Term *terms, float *powers) {
    vector left_energy = ZERO, right_energy = ZERO, left_odd = ZERO;
    for (count m = 0; m < f.size / 2; m++) {
        const float *even = sample(f, frame * f.hop + 2 * m) + lane;
        const float *odd = sample(f, frame * f.hop + 2 * m + 1) + lane;
        const float even_weight = f.window[2 * m], odd_weight = f.window[2 * m + 1];
        const vector left_even = windowed(f, even, even_weight), left_before = left_odd;
        const vector right_even = windowed(f, even + f.lanes, even_weight);
        const vector right_odd = windowed(f, odd + f.lanes, odd_weight);
        left_odd = windowed(f, odd, odd_weight);
        terms[SHARED].left[lead + m] = left_odd;
        terms[SHARED].right[m] = right_even + right_odd;
        terms[EVEN].left[lead + m] = left_even - left_odd;
        terms[EVEN].right[m] = right_even;
        terms[ODD].left[lead + m - 1] = left_even - left_before;
        terms[ODD].right[m] = right_odd;
        left_energy += left_even * left_even + left_odd * left_odd;
        right_energy += right_even * right_even + right_odd * right_odd;
    }
    terms[ODD].left[lead + f.size / 2 - 1] = -left_odd;
    store(powers + lane, left_energy / (float)f.size);
    store(powers + f.lanes + lane, right_energy / (float)f.size);
    return root(left_energy) * root(right_energy) + EPSILON;
}

/* `out` is (frame, lag, lane), with lag zero in the middle and positive where the left ear is late.
 * `powers` is (frame, ear, lane). */
LOOP void cross_correlate(Frames f, count lags, void *scratch, float *out, float *powers) {
    const count half = f.size / 2, lead = lags / 4 + 1, room = half + lags + LAGS_AT_ONCE;
    const count first = 2 * lead - lags / 2; /* where the lowest lag falls among those computed: 1 or 2 */
    Term terms[TERMS];
    for (int t = 0; t < TERMS; t++) {
        vector *left = (vector *)scratch + t * 2 * room;
        terms[t] = (Term){left, left + room, left + room + half};
        memset(left, 0, lead * sizeof(vector)); /* all between is written before it is read */
        memset(left + lead + half - 1, 0, (room - lead - half + 1) * sizeof(vector));
    }
    for (count frame = 0; frame < f.frames; frame++)
        for (count lane = 0; lane < f.lanes; lane += WIDTH) {
            const vector scale =
                1.0f / split_frame(f, frame, lane, lead, terms, powers + frame * EARS * f.lanes);
            for (int t = 0; t < TERMS; t++)
                for (count k = first / 2; 2 * k < first + lags; k += LAGS_AT_ONCE)
                    correlate(terms[t].left + k, terms[t].right, half, terms[t].sums + k);
            for (count lag = 0; lag < lags; lag++) {
                const count k = (first + lag) / 2, parity = (first + lag) % 2;
                const vector sum = terms[SHARED].sums[k] + terms[EVEN + parity].sums[k];
                store(out + (frame * lags + lag) * f.lanes + lane, sum * scale);
            }
        }
}

/* The same straight from audio, for frames that overlap by half. The signal goes round a ring of two hops,
 * starting at `place`, and so never leaves the cache. */
LOOP void filter_and_correlate(Sound sound, Frames frame, count place, count lags, float *state, float *ring,
                               void *scratch, float *out, float *powers) {
    const count row = EARS * sound.lanes, hop = frame.hop;
    for (count rest = sound.samples; rest; rest -= sound.samples, sound.audio += EARS * sound.samples) {
        sound.samples = rest < hop - place % hop ? rest : hop - place % hop;
        gammatone(sound, false, state, ring + place * row);
        place = (place + sound.samples) % frame.size;
        if (place % hop) break;
        frame.held = ring + place * row;
        frame.fresh = ring + (hop - place) * row;
        cross_correlate(frame, lags, scratch, out, powers);
        out += lags * sound.lanes;
        powers += row;
    }
}

typedef struct {
    count start, stop;
} Range;

/* Returns the range outside which every lane is now zero: under a tapered window, about half the frame. */
INLINE Range clip_centre(vector *frame, count size, Clipping clipping, float ratio) {
    vector extreme = ZERO, starts = splat((float)size), stops = ZERO;
    for (count n = 0; n < size; n++) extreme = larger(extreme, magnitude(frame[n]));
    const vector threshold = ratio * extreme;
    for (count n = 0; n < size; n++) {
        const vector x = frame[n], sign = where(x < 0, splat(-1), splat(1));
        const vector kept = clipping == CLIP_KEEP ? x : clipping == CLIP_SIGN ? sign : x - sign * threshold;
        const mask beyond = magnitude(x) > threshold;
        frame[n] = where(beyond, kept, ZERO);
        starts = where(stops == 0, splat((float)n), starts);
        stops = where(beyond, splat((float)(n + 1)), stops);
    }
    Range range = {size, 0};
    for (int lane = 0; lane < WIDTH; lane++) {
        if (starts[lane] < range.start) range.start = (count)starts[lane];
        if (stops[lane] > range.stop) range.stop = (count)stops[lane];
    }
    return range;
}

/* `out` is (frame, lag, ear, lane): unbiased, and 1 at lag zero unless the frame is silent. */
LOOP void autocorrelate(Frames f, count lags, Clipping clipping, float clip_ratio, void *scratch,
                        float *out) {
    const count row = EARS * f.lanes, padded = f.size + LAGS_AT_ONCE;
    vector *clipped = scratch, *sums = clipped + padded;
    memset(clipped, 0, padded * sizeof(vector));
    for (count frame = 0; frame < f.frames; frame++)
        for (count at = 0; at < row; at += WIDTH) {
            for (count n = 0; n < f.size; n++)
                clipped[n] = windowed(f, sample(f, frame * f.hop + n) + at, f.window[n]);
            const Range kept = clip_centre(clipped, f.size, clipping, clip_ratio);
            const count length = kept.stop - kept.start;
            memset(sums, 0, lags * sizeof(vector));
            for (count lag = 0; lag < lags && lag < length; lag += LAGS_AT_ONCE)
                correlate(clipped + kept.start + lag, clipped + kept.start, length - lag, sums + lag);
            const vector scale = where(sums[0] > 0, 1.0f / sums[0], ZERO);
            for (count lag = 0; lag < lags; lag++)
                store(out + (frame * lags + lag) * row + at,
                      sums[lag] * scale * ((float)f.size / (float)(f.size - lag)));
        }
}

/* `out` is (2, frame, lane): where each curve peaks, in steps of `lag_s` from its middle, and how high.
 * A parabola through the neighbours refines both, except at either end. A flat curve peaks in the middle. */
LOOP void peaks(const float *curves, count frames, count lags, count lanes, float lag_s, float *out) {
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
            store(out + frame * lanes + lane, (position + shift) * lag_s);
            store(out + (frames + frame) * lanes + lane, height - 0.25f * (before - after) * shift);
        }
}
