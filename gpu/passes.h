/* Element-wise passes, and reductions of them, a tile at a time. */
#pragma once

#include "gpu/device.h"

GpuOutcome passes_run(GpuCall *call, const Pass *pass, void *out);
GpuOutcome passes_reduce(GpuCall *call, const Pass *pass, const GpuReduction *how, f64 *out);
