/* The localiser's loops over the cells of each frame. frontend/cells.py says what they mean. */
#pragma once

#include <string.h>

#include "elementary.h"

/* The traits, in order. */
enum { PHASE_COSINE, PHASE_SINE, ILD, A_FRAME_AGO, ITD = 2 * A_FRAME_AGO };
enum { INCOHERENCE = ITD + 1, RISE, SLOW_RISE, BELOW_PEAK, BELOW_LOUDEST, ONE };
/* The state holds the last frame's first three traits, and then these levels. */
enum { LAST_DB = A_FRAME_AGO, OLDER_DB, OLDEST_DB, PEAK_DB };

static const float SILENT_POWER = 1e-14f, PEAK_FALL_DB = 0.4f; /* in a frame */

/* Of order 1 however large it is, so that digital silence is no outlier. */
INLINE vector squashed(vector level_db, float scale_db) { return 2 * saturated(level_db * (1 / scale_db)); }

/* One vector of bands in one frame, from `at` in the cues. */
INLINE void describe_bands(Cells c, count at, vector level_db, float loudest_db, float *state, float *out) {
    const count lane = at % CELL_BANDS;
    const vector itd = load(c.itd + at), ic = load(c.ic + at), turns = itd * load(c.centres_hz + lane);
    vector past[CELL_STATE_ROWS], now[CELL_TRAITS];
    /* The cross-correlation of a narrow band is all but a cosine, so its phase and height stand for it. */
    now[PHASE_COSINE] = 1.5f * ic * cosine(turns);
    now[PHASE_SINE] = 1.5f * ic * cosine(turns - 0.25f);
    now[ILD] = squashed(load(c.ild + at), 15);
    UNROLLED for (int k = 0; k < CELL_STATE_ROWS; k++) past[k] = load(state + k * CELL_BANDS + lane);
    if (c.is_start && at < CELL_BANDS) /* it may have sounded for ever, so it has no onset */
        UNROLLED for (int k = 0; k < CELL_STATE_ROWS; k++) past[k] = k < LAST_DB ? now[k] : level_db;
    const vector peak_db = larger(past[PEAK_DB] - PEAK_FALL_DB, level_db);
    UNROLLED for (int k = 0; k < A_FRAME_AGO; k++) now[A_FRAME_AGO + k] = past[k];
    now[ITD] = 2000 * itd;
    now[INCOHERENCE] = 2 * bels(larger(1 - ic, splat(1e-3f))) + 2;
    now[RISE] = squashed(level_db - past[LAST_DB], 5);
    now[SLOW_RISE] = squashed(level_db - past[OLDEST_DB], 12);
    now[BELOW_PEAK] = squashed(peak_db - level_db, 20);
    now[BELOW_LOUDEST] = squashed(loudest_db - level_db, 40);
    now[ONE] = splat(1);
    const vector next[] = {now[0], now[1], now[2], level_db, past[LAST_DB], past[OLDER_DB], peak_db};
    UNROLLED for (int k = 0; k < CELL_STATE_ROWS; k++) store(state + k * CELL_BANDS + lane, next[k]);
    UNROLLED for (int k = 0; k < CELL_TRAITS; k++) store(out + k * c.frames * CELL_BANDS + at, now[k]);
}

/* `out` is (trait, frame, band). */
LOOP void describe_cells(Cells c, float *state, float *out) {
    for (count first = 0; first < c.frames * CELL_BANDS; first += CELL_BANDS) {
        float powers[CELL_BANDS], loudest = 0;
        for (count band = 0; band < CELL_BANDS; band++) {
            const float *ears = c.ratemap + EARS * (first + band);
            powers[band] = ears[0] + ears[1] + SILENT_POWER;
            if (powers[band] > loudest) loudest = powers[band];
        }
        const float loudest_db = 10 * bels(splat(loudest))[0];
        for (count lane = 0; lane < CELL_BANDS; lane += WIDTH)
            describe_bands(c, first + lane, 10 * bels(load(powers + lane)), loudest_db, state, out);
    }
}

/* Takes the highest peak out of each row of `shares`, where an azimuth and its mirror count as one.
 * `out` is (frame, sum): the peak's share, that times its lateral angle, and its share in front. */
LOOP void take_peaks(float *shares, count frames, Circle c, float *out) {
    for (; frames--; shares += c.azimuths, out += PEAK_SUMS) {
        count top = 0;
        float highest = -1, sums[PEAK_SUMS] = {0};
        for (count k = c.azimuths / 4 - 1; k < 3 * c.azimuths / 4; k++) { /* from one ear to the other */
            const count mirror = (k > c.azimuths / 2 - 2 ? 3 : 1) * c.azimuths / 2 - 2 - k;
            const float height = shares[k] + (mirror == k ? 0 : shares[mirror]);
            if (height > highest) highest = height, top = k;
        }
        for (count k = 0; k < c.azimuths; k++)
            if (fabsf(c.lateral_deg[k] - c.lateral_deg[top]) <= c.reach_deg[top]) {
                sums[0] += shares[k];
                sums[1] += shares[k] * c.lateral_deg[k];
                sums[2] += shares[k] * c.in_front[k];
                shares[k] = 0;
            }
        memcpy(out, sums, sizeof sums);
    }
}
