/* The loops for x86-64 processors with AVX-512. */
#ifdef __x86_64__
#define KERNELS avx512_kernels
#define NAME "avx512"
#define TARGET __attribute__((target("avx512f")))
#define WIDTH 16
#include "loops.h"
#endif
