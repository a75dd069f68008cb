/* Estimates, in nanoseconds, of what running on the GPU saves; negative if it loses. */
#pragma once

#include "kernels/kernels.h"
#include "scalar/product_layout.h"

#define GPU_START_NANOSECONDS 3e8

/* Without `returned`, the result is reduced on the device. */
f64 pass_saving(const Kernels *kernels, const Pass *pass, bool returned);
f64 product_saving(const Kernels *kernels, const Product *product);
