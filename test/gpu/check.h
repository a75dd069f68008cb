/* The checker, which compares a GPU library with the CPU. */
#pragma once

#include "core/offload/gpu.h"
#include "support/support.h"

/* The same but for `gpu`, which is forced. */
extern Host cpu_host;
extern Host gpu_host;
extern Gpu gpu;

/* Every operation, cast, product and reduction. `size` scales the largest cases. */
void compare_with_cpu(i32 size);
/* Needs the stand-in for CUDA. */
void check_failures(void);
/* Needs a real device. */
void measure_speed(void);
