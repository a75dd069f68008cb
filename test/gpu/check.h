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
/* Times each kind of work at its first `most_sizes` sizes. It is meant for a real device. */
void measure_speed(int most_sizes);

/* Adds a timing, in seconds, to those that the prices are fitted to. */
void note_timing(const Estimate *estimate, f64 on_cpu, f64 on_gpu);
void print_refitted_prices(void);
