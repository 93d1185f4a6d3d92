/* The gammatone filterbank: alone, and run straight into a ratemap. */
#pragma once

#include "vector.h"

#define EACH_EAR UNROLLED for (int ear = 0; ear < EARS; ear++)
#define EACH_STAGE UNROLLED for (int k = GAMMATONE_ORDER - 1; k >= 0; k--)

/* One vector of channels of both ears. A filter is a row of complex one-pole stages. Each stage keeps one
 * part of its output and the change that the pole will make to it, which takes half the products of a complex
 * multiplication and is as accurate at low frequencies. filterbank.py works out the coefficients.
 *
 * Each stage takes what the one before it gave a sample ago, so that none waits for another. */
typedef struct {
    vector value[EARS][GAMMATONE_ORDER], change[EARS][GAMMATONE_ORDER];
    vector carry, pull, value_gain, change_gain;
    Sound sound;
    float *state;
} Cascade;

enum { REAL, IMAGINARY, CASCADE_DELAY = GAMMATONE_ORDER - 1 };

static const float RUNG_DOWN = 1e-22f; /* with denormals flushed, a filter would stay this faint for ever */

INLINE float *state_row(float *state, count lanes, int row, int ear) {
    return state + (row * EARS + ear) * lanes;
}

INLINE void suspend(const Cascade *c) {
    EACH_EAR {
        vector size = ZERO;
        EACH_STAGE size += magnitude(c->value[ear][k]) + magnitude(c->change[ear][k]);
        EACH_STAGE {
            const mask rings = size > RUNG_DOWN;
            store(state_row(c->state, c->sound.lanes, 2 * k, ear), where(rings, c->value[ear][k], ZERO));
            store(state_row(c->state, c->sound.lanes, 2 * k + 1, ear), where(rings, c->change[ear][k], ZERO));
        }
    }
}

/* Take in sample n. The last outputs are on their way through whatever comes after the end. */
INLINE void feed(Cascade *c, count n) {
    static const float SILENCE[EARS];
    const float *sample = c->sound.audio + EARS * n;
    if (__builtin_expect(n >= c->sound.samples, false)) {
        if (n == c->sound.samples) suspend(c);
        sample = SILENCE;
    }
    EACH_EAR EACH_STAGE {
        const vector value = c->value[ear][k], change = c->change[ear][k];
        const vector value_in = k ? c->value[ear][k - 1] : c->value_gain * sample[ear];
        const vector change_in = k ? c->change[ear][k - 1] : product(c->change_gain, splat(sample[ear]));
        c->value[ear][k] = value_in + value + change;
        c->change[ear][k] = change_in + c->pull * value + c->carry * change;
    }
}

INLINE Cascade resume(Sound sound, count lane, int part, float *state) {
    const float *design = sound.design + lane;
    Cascade c;
    c.carry = load(design);
    c.pull = load(design + sound.lanes);
    c.value_gain = load(design + (2 + 2 * part) * sound.lanes);
    c.change_gain = load(design + (3 + 2 * part) * sound.lanes);
    c.sound = sound;
    c.state = state_row(state + lane, sound.lanes, part * CASCADE_ROWS, 0);
    EACH_EAR EACH_STAGE {
        c.value[ear][k] = load(state_row(c.state, sound.lanes, 2 * k, ear));
        c.change[ear][k] = load(state_row(c.state, sound.lanes, 2 * k + 1, ear));
    }
    for (count n = 0; n < CASCADE_DELAY; n++) feed(&c, n);
    return c;
}

/* The imaginary part is only wanted for the envelope, into which it turns the real part that `out` holds. */
INLINE void filter_lanes(Sound sound, count lane, int part, float *state, float *out) {
    Cascade c = resume(sound, lane, part, state);
    for (count n = 0; n < sound.samples; n++) {
        feed(&c, n + CASCADE_DELAY);
        EACH_EAR {
            float *to = out + (n * EARS + ear) * sound.lanes + lane;
            const vector band = c.value[ear][CASCADE_DELAY];
            store(to, part == REAL ? band : root(product(load(to), load(to)) + band * band));
        }
    }
}

/* Each vector of channels writes a narrow column, so go in tiles whose rows stay in the cache. */
LOOP void gammatone(Sound sound, bool envelope, float *state, float *out) {
    enum { TILE = 160 };
    for (count first = 0; first < sound.samples; first += TILE, out += TILE * EARS * sound.lanes) {
        const count rest = sound.samples - first;
        const Sound tile = {sound.audio + EARS * first, sound.design, rest < TILE ? rest : TILE, sound.lanes};
        for (count lane = 0; lane < sound.lanes; lane += WIDTH) {
            filter_lanes(tile, lane, REAL, state, out);
            if (envelope) filter_lanes(tile, lane, IMAGINARY, state, out);
        }
    }
}

/* Every sample lies in two frames: one that is opening and one that is closing. */
INLINE void ratemap_lanes(Sound sound, Rates r, count lane, bool half_wave, bool smooth, float *state,
                          float *out) {
    enum { LEVEL, OPENING, CLOSING, SUMS };
    const count used = r.channels - lane < WIDTH ? r.channels - lane : WIDTH;
    Cascade c = resume(sound, lane, REAL, state);
    vector sums[SUMS][EARS];
    EACH_EAR UNROLLED for (int k = 0; k < SUMS; k++) sums[k][ear] =
        load(state_row(state + lane, sound.lanes, CASCADE_ROWS + k, ear));
    for (count n = 0, place = r.place; n < sound.samples; n++) {
        feed(&c, n + CASCADE_DELAY);
        EACH_EAR {
            const vector band = c.value[ear][CASCADE_DELAY], rate = half_wave ? larger(band, ZERO) : band;
            const vector level = smooth ? sums[LEVEL][ear] = r.kept * sums[LEVEL][ear] + rate : rate;
            sums[OPENING][ear] += r.weights[place] * (level * level);
            sums[CLOSING][ear] += r.weights[r.hop + place] * (level * level);
        }
        if (__builtin_expect(++place == r.hop, false)) {
            float means[WIDTH][EARS];
            EACH_EAR {
                UNROLLED for (int k = 0; k < WIDTH; k++) means[k][ear] = sums[CLOSING][ear][k];
                sums[CLOSING][ear] = sums[OPENING][ear];
                sums[OPENING][ear] = ZERO;
            }
            for (count k = 0; k < used; k++) EACH_EAR out[EARS * (lane + k) + ear] = means[k][ear];
            out += EARS * r.channels;
            place = 0;
        }
    }
    EACH_EAR UNROLLED for (int k = 0; k < SUMS; k++)
        store(state_row(state + lane, sound.lanes, CASCADE_ROWS + k, ear), sums[k][ear]);
}

/* `out` is (frame, channel, ear). No signal leaves the registers, and constant arguments give each case a
 * loop. */
LOOP void ratemap(Sound sound, Rates r, float *state, float *out) {
    for (count lane = 0; lane < r.channels; lane += WIDTH) {
        if (r.half_wave && r.kept)
            ratemap_lanes(sound, r, lane, true, true, state, out);
        else if (r.half_wave)
            ratemap_lanes(sound, r, lane, true, false, state, out);
        else if (r.kept)
            ratemap_lanes(sound, r, lane, false, true, state, out);
        else
            ratemap_lanes(sound, r, lane, false, false, state, out);
    }
}
