/* Filters: gammatone, biquad, frame averages and the polyphase resampler. */
#pragma once

#include "vector.h"

/* Complex one-pole filters in a row. Each takes what the one before it gave a sample ago, so that none
 * waits for another, at the price of an output that is CASCADE_DELAY samples late.
 * `im` is the imaginary part divided by the pole's, which turns one of four products into a sum. */
typedef struct {
    vector re[GAMMATONE_ORDER], im[GAMMATONE_ORDER];
} Cascade;

enum { CASCADE_DELAY = GAMMATONE_ORDER - 1 };

INLINE void advance(Cascade *c, vector pole_re, vector pole_im, float input) {
    UNROLLED for (int k = GAMMATONE_ORDER - 1; k >= 0; k--) {
        const vector re = c->re[k], im = c->im[k];
        c->re[k] = (k ? c->re[k - 1] : splat(input)) - pole_im * pole_im * im + pole_re * re;
        c->im[k] = k ? c->im[k - 1] + pole_re * im + re : pole_re * im + re;
    }
}

INLINE vector output(const Cascade *c, vector pole_im, vector gain, bool envelope) {
    const vector re = gain * c->re[CASCADE_DELAY], im = gain * pole_im * c->im[CASCADE_DELAY];
    return envelope ? root(re * re + im * im) : re;
}

/* One vector of channels of one ear. */
INLINE void gammatone_lanes(const float *audio, count samples, const float *design, count lanes,
                            bool envelope, float *state, float *out) {
    const count row = EARS * lanes;
    const vector pole_re = load(design), pole_im = load(design + lanes), gain = load(design + 2 * lanes);
    Cascade c;
    UNROLLED for (int k = 0; k < GAMMATONE_ORDER; k++) {
        c.re[k] = load(state + 2 * k * row);
        c.im[k] = load(state + (2 * k + 1) * row);
    }
    for (count n = 0; n < samples; n++) {
        advance(&c, pole_re, pole_im, audio[EARS * n]);
        if (n >= CASCADE_DELAY) store(out + (n - CASCADE_DELAY) * row, output(&c, pole_im, gain, envelope));
    }
    UNROLLED for (int k = 0; k < GAMMATONE_ORDER; k++) {
        store(state + 2 * k * row, c.re[k]);
        store(state + (2 * k + 1) * row, c.im[k]);
    }
    /* The last outputs are already on their way through, whatever comes in next. */
    for (count n = samples; n < samples + CASCADE_DELAY; n++) {
        advance(&c, pole_re, pole_im, 0);
        if (n >= CASCADE_DELAY) store(out + (n - CASCADE_DELAY) * row, output(&c, pole_im, gain, envelope));
    }
}

/* Each vector of channels writes a narrow column, so go in tiles whose rows stay in the cache. */
LOOP void gammatone(const float *audio, count samples, const float *design, count lanes, bool envelope,
                    float *state, float *out) {
    enum { TILE = 128 };
    const count row = EARS * lanes;
    for (count first = 0; first < samples; first += TILE, audio += TILE * EARS, out += TILE * row) {
        const count tile = samples - first < TILE ? samples - first : TILE;
        for (count ear = 0; ear < EARS; ear++)
            for (count lane = 0; lane < lanes; lane += WIDTH) {
                const count at = ear * lanes + lane;
                /* A constant argument gives each case a loop of its own. */
                if (envelope)
                    gammatone_lanes(audio + ear, tile, design + lane, lanes, true, state + at, out + at);
                else
                    gammatone_lanes(audio + ear, tile, design + lane, lanes, false, state + at, out + at);
            }
    }
}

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
