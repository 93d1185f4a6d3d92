/* Elementary functions of a vector, right to about six digits. The C library has them one float at a time. */
#pragma once

#include "vector.h"

INLINE mask nearest(vector x) {
    return __builtin_convertvector(x + where(x < 0, splat(-.5f), splat(.5f)), mask);
}
INLINE vector floats(mask whole) { return __builtin_convertvector(whole, vector); }

/* Of a number that is neither huge nor tiny, by Taylor's series within an octave. */
INLINE vector exponential(vector x) {
    const mask octaves = nearest(x * (float)M_LOG2E);
    const vector rest = x - floats(octaves) * (float)M_LN2;
    vector series = splat(1);
    UNROLLED for (int k = 6; k > 0; k--) series = 1 + rest * (1.0f / k) * series;
    return (vector)((mask)series + octaves * (1 << 23));
}

/* Of a positive number, by the series of the inverse hyperbolic tangent. */
INLINE vector bels(vector x) {
    const mask octaves = ((mask)x - (mask)splat((float)M_SQRT1_2)) >> 23;
    const vector rest = (vector)((mask)x - octaves * (1 << 23)), ratio = (rest - 1) / (rest + 1);
    vector series = ZERO;
    UNROLLED for (int k = 7; k > 0; k -= 2) series = 2.0f / k + ratio * ratio * series;
    return (floats(octaves) * (float)M_LN2 + ratio * series) * (float)M_LOG10E;
}

INLINE vector saturated(vector x) { /* tanh */
    const vector size = 1 - 2 / (exponential(-2 * larger(-magnitude(x), splat(-10))) + 1);
    return where(x < 0, -size, size);
}

INLINE vector cosine(vector turns) {
    const vector angle = (turns - floats(nearest(turns))) * (float)(2 * M_PI);
    vector series = splat(1);
    UNROLLED for (int k = 16; k > 0; k -= 2) series = 1 - angle * angle * (1.0f / (k * (k - 1))) * series;
    return series;
}
