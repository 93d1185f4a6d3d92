/* Filters: biquad, frame averages and the polyphase resampler. */
#pragma once

#include "vector.h"

LOOP void half_wave(const float *signal, count values, float *out) {
    for (count at = 0; at < values; at += WIDTH) store(out + at, larger(load(signal + at), ZERO));
}

/* One of SciPy's second-order sections, in transposed direct form II. `out` may be `signal`.
 * Lanes are the inner loop, so that no sample waits for the one before it. */
LOOP void biquad(const float *signal, count samples, count lanes, const float *section, float *state,
                 float *out) {
    const count row = EARS * lanes;
    const float b0 = section[0], b1 = section[1], b2 = section[2], a1 = section[4], a2 = section[5];
    for (count n = 0; n < samples; n++, signal += row, out += row)
        for (count at = 0; at < row; at += WIDTH) {
            const vector x = load(signal + at), y = b0 * x + load(state + at);
            store(state + at, b1 * x + load(state + row + at) - a1 * y);
            store(state + row + at, b2 * x - a2 * y);
            store(out + at, y);
        }
}

/* Several vectors of one frame side by side, to hide the latency of the sums. */
INLINE void frame_mean_lanes(Frames f, count first, count at, bool squared, float *out) {
    enum { TOGETHER = EARS * WIDEST_VECTOR / WIDTH };
    vector sums[TOGETHER] = {0};
    for (count n = 0; n < f.size; n++) {
        const float *signal = sample(f, first + n) + at;
        UNROLLED for (int k = 0; k < TOGETHER; k++) {
            const vector x = windowed(f, signal + k * WIDTH, f.window[n]);
            sums[k] += squared ? x * x : magnitude(x);
        }
    }
    UNROLLED for (int k = 0; k < TOGETHER; k++) store(out + k * WIDTH, sums[k] / (float)f.size);
}

/* The mean square or mean magnitude of each windowed frame. */
LOOP void frame_means(Frames f, bool squared, float *out) {
    const count row = EARS * f.lanes;
    for (count frame = 0; frame < f.frames; frame++)
        for (count at = 0; at < row; at += EARS * WIDEST_VECTOR) {
            if (squared)
                frame_mean_lanes(f, frame * f.hop, at, true, out + frame * row + at);
            else
                frame_mean_lanes(f, frame * f.hop, at, false, out + frame * row + at);
        }
}

INLINE float total(vector value) {
    UNROLLED for (int half = WIDTH / 2; half > 0; half /= 2) {
        UNROLLED for (int lane = 0; lane < half; lane++) value[lane] += value[lane + half];
    }
    return value[0];
}

/* `signal` is (ear, sample). Output n lies at first + n * down on a grid `up` times finer than the input. */
LOOP void resample(const float *signal, count samples, const float *phases, count up, count down, count taps,
                   count first, count produced, float *out) {
    count start = first / up, phase = first % up;
    const count whole_step = down / up, phase_step = down % up;
    for (count n = 0; n < produced; n++) {
        vector left = ZERO, right = ZERO;
        for (count tap = 0; tap < taps; tap += WIDTH) {
            const vector weights = load(phases + phase * taps + tap);
            left += weights * load(signal + start + tap);
            right += weights * load(signal + samples + start + tap);
        }
        out[EARS * n] = total(left);
        out[EARS * n + 1] = total(right);
        start += whole_step;
        phase += phase_step;
        if (phase >= up) phase -= up, start++;
    }
}
