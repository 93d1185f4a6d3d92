/* The loops for any processor: SSE2 on x86-64, NEON on arm64. */
#define KERNELS baseline_kernels
#define NAME "baseline"
#define TARGET
#define WIDTH 4
#include "loops.h"
