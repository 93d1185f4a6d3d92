/* The loops for x86-64 processors with AVX2 and FMA. */
#ifdef __x86_64__
#define KERNELS avx2_kernels
#define NAME "avx2"
#define TARGET __attribute__((target("avx2,fma")))
#define WIDTH 8
#include "loops.h"
#endif
