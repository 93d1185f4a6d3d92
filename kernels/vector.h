/* WIDTH floats at a time, in the vector extensions that GCC and Clang share. */
#pragma once

#include <math.h>

#include "kernels.h"

#define LOOP static TARGET
#define INLINE static inline TARGET __attribute__((always_inline))
#define UNROLLED _Pragma("GCC unroll 16")

typedef float vector __attribute__((vector_size(4 * WIDTH)));
typedef float unaligned __attribute__((vector_size(4 * WIDTH), aligned(4), may_alias));
typedef int mask __attribute__((vector_size(4 * WIDTH)));

static const vector ZERO = {0};

INLINE vector load(const float *from) { return *(const unaligned *)from; }
INLINE void store(float *to, vector value) { *(unaligned *)to = value; }
INLINE vector splat(float value) { return value - ZERO; }

/* Of two products in a sum, the compiler may fuse either, and differently in each copy of a loop. Never this
 * one. */
INLINE vector product(vector a, vector b) { return a * b + ZERO; }

INLINE vector where(mask chosen, vector yes, vector no) {
    return (vector)((chosen & (mask)yes) | (~chosen & (mask)no));
}

INLINE vector magnitude(vector value) { return (vector)((mask)value & 0x7fffffff); }
INLINE vector larger(vector a, vector b) { return where(a > b, a, b); }

INLINE vector root(vector value) {
    vector result;
    for (int lane = 0; lane < WIDTH; lane++) result[lane] = sqrtf(value[lane]);
    return result;
}

/* Both ears and all lanes of sample n. */
INLINE const float *sample(Frames f, count n) {
    const count row = EARS * f.lanes;
    return n < f.held_samples ? f.held + n * row : f.fresh + (n - f.held_samples) * row;
}

INLINE vector windowed(Frames f, const float *from, float weight) {
    const vector x = load(from);
    return weight * where(x > f.lowest, x, ZERO);
}
