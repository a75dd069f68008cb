/* Estimates, in nanoseconds, of what running on the GPU saves; negative if it loses. */
#pragma once

#include "kernels/kernels.h"
#include "scalar/gpu_table.h"

/* Opening a device takes about this long, and is paid for once. */
#define GPU_START_NANOSECONDS 4e8

f64 pass_saving(const Kernels *kernels, const Pass *pass);
f64 reduction_saving(const Kernels *kernels, const Pass *pass, const GpuReduction *how);
f64 product_saving(const Kernels *kernels, const Product *product);
f64 chain_saving(const Kernels *kernels, const GpuChain *chain);
