/* A connection's GPU: its settings, its counters, and the library behind it. */
#pragma once

#include "core/base/context.h"
#include "core/offload/costs.h"

#include <signal.h>

typedef struct Gpu
{
	/* Set by the caller. */
	const char *library;
	int device;
	size_t budget;
	/* Offload all that can be, and fail rather than fall back. */
	bool forced;
	void (*log)(const char *reason);

	/* Read by the caller. */
	u64 offloads;
	u64 fallbacks;
	u64 bytes_in;
	u64 bytes_out;
	/* The sum over all work that could have been offloaded, from which the prices are refitted. */
	Estimate considered;

	const GpuTable *table;
	/* Whether `open_device` has been tried, and whether it works. */
	bool tried;
	bool usable;
	int open_device;
	bool logged;
	/* The device's name if it is usable, and otherwise why not. */
	char status[256];
	/* Nanoseconds that offloading would have saved while the device was not yet open. */
	f64 forgone;
	/* If set, products and passes are added to this instead of being run. */
	struct Chain *recording;
} Gpu;

/* Opens the device if that has not been tried, and says whether it is usable. */
bool gpu_ready(Gpu *gpu);
void gpu_close(Gpu *gpu);
size_t gpu_bytes_held(const Gpu *gpu);

/* One call into the library. Its callbacks get `call`, and so can find the rest. */
typedef struct GpuSession
{
	GpuCall call;
	Context *cx;
	const void *job;
	sigset_t signals;
} GpuSession;

/* False if there is no usable device; gpu_end() must follow either way. */
bool gpu_begin(Context *cx, GpuSession *session);
/* False after an error. Otherwise `done` says whether the work was, or is left to the CPU. */
bool gpu_end(GpuSession *session, GpuOutcome outcome, bool *done);
