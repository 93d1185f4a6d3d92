/* One layer of a network, for the few frames of a tick. BLAS would spend longer on arranging the weights. */
#pragma once

#include "vector.h"

enum { FRAMES_AT_ONCE = 10 };

typedef short shorts __attribute__((vector_size(2 * WIDTH), aligned(2), may_alias));

/* One vector of units in some frames. `inputs` and `out` point at the first frame. */
INLINE void weigh(Layer l, const short *weights, count unit, const float *inputs, int frames, float *out) {
    const count used = l.units - unit < WIDTH ? l.units - unit : WIDTH;
    vector sums[FRAMES_AT_ONCE];
    UNROLLED for (int f = 0; f < frames; f++) sums[f] = ZERO;
    for (count n = 0; n < l.inputs; n++, weights += WIDEST_VECTOR, inputs += l.frames * l.groups) {
        const vector weight =
            __builtin_convertvector(__builtin_convertvector(*(shorts *)weights, mask), vector);
        UNROLLED for (int f = 0; f < frames; f++) sums[f] += weight * inputs[f * l.groups];
    }
    float rows[FRAMES_AT_ONCE][WIDTH];
    UNROLLED for (int f = 0; f < frames; f++)
        store(rows[f], larger(l.scale * sums[f] + load(l.biases + unit), splat(l.lowest)));
    for (count k = 0; k < used; k++)
        UNROLLED for (int f = 0; f < frames; f++) out[k * l.frames + f] = rows[f][k];
}

INLINE void weigh_groups(Layer l, count groups, const float *inputs, float *out) {
    l.groups = groups;
    const count padded = (l.units + WIDEST_VECTOR - 1) / WIDEST_VECTOR * WIDEST_VECTOR;
    for (count group = 0; group < l.groups; group++, l.weights += padded * l.inputs, l.biases += padded)
        for (count unit = 0; unit < l.units; unit += WIDTH) {
            const count lane = unit % WIDEST_VECTOR;
            const short *weights = l.weights + (unit - lane) * l.inputs + lane;
            float *to = out + (group * l.units + unit) * l.frames;
            count frame = 0;
            for (; frame + FRAMES_AT_ONCE <= l.frames; frame += FRAMES_AT_ONCE)
                weigh(l, weights, unit, inputs + frame * l.groups + group, FRAMES_AT_ONCE, to + frame);
            for (; frame < l.frames; frame++)
                weigh(l, weights, unit, inputs + frame * l.groups + group, 1, to + frame);
        }
}

/* `inputs` is (input, frame, group) and `out` is (group and unit, frame).
 * A constant argument gives the usual case a loop of its own. */
LOOP void layer(Layer l, const float *inputs, float *out) {
    if (l.groups == 1)
        weigh_groups(l, 1, inputs, out);
    else
        weigh_groups(l, l.groups, inputs, out);
}
