/* Element-wise passes, and reductions of them, a tile at a time. */
#pragma once

#include "gpu/device.h"

GpuOutcome passes_run(GpuCall *call, const Pass *pass, void *out);
GpuOutcome passes_reduce(GpuCall *call, const Pass *pass, const GpuReduction *how, f64 *out);

/* A pass's program is its loads and then its steps. */
size_t pass_program_bytes(const Pass *pass);
/* Returns the copy of the loads, for the caller to point at device memory. */
Load *pass_write_program(const Pass *pass, char *out);
/* Queues the kernel for elements [start, start + count). `program` and `out` are on the device. */
GpuOutcome pass_launch(GpuCall *call, const DeviceStream *stream, const Pass *pass,
					   const char *program, size_t start, size_t count, void *out);
