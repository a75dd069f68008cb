/*
 * The device, and the lanes that data takes to it and back.
 *
 * A tile's upload, kernel and download go in order down one lane's stream. While they do, the host
 * fills the next lane, so copies overlap with compute without any events.
 */
#pragma once

#include "gpu/kernels.h"

#include <cuda_runtime_api.h>

#define LANE_COUNT 3

typedef struct Lane
{
	cudaStream_t stream;
	/* Pinned. The host may touch them only after lane_wait(). */
	char *host_in;
	char *host_out;
	char *device_in;
	char *device_out;
} Lane;

typedef struct Device
{
	Lane lanes[LANE_COUNT];
	/* Of each of a lane's four buffers; 0 if they are not all there. */
	size_t buffer_bytes;
	/* Set by a kernel. Pinned, and at the same address on the device. */
	u32 *fault;
} Device;

extern Device device;

/* Passes on any outcome but GPU_DONE. */
#define STEP(call)                    \
	do                                \
	{                                 \
		GpuOutcome outcome_ = (call); \
                                      \
		if (outcome_ != GPU_DONE)     \
			return outcome_;          \
	} while (0)
#define CUDA(call, function, ...) STEP(cuda_outcome(call, #function, function(__VA_ARGS__)))
#define CALLBACK(result) STEP((result) ? GPU_DONE : GPU_STOPPED)

static inline size_t
divide_up(size_t count, size_t unit)
{
	return (count + unit - 1) / unit;
}

GpuOutcome cuda_outcome(GpuCall *call, const char *function, cudaError_t error);

GpuOutcome device_open(GpuCall *call, int index);
void device_close(void);
/* Sizes the lanes for the call's budget. */
GpuOutcome device_prepare(GpuCall *call);
size_t device_lane_bytes(void);
/* Leaves the device idle after work that ended early, and says whether it is still alive. */
bool device_settle(void);

/* Polls, so that the call can be cancelled and a long wait does not spin. */
GpuOutcome lane_wait(GpuCall *call, const Lane *lane);
GpuOutcome lane_upload(GpuCall *call, const Lane *lane, void *destination, size_t bytes);
GpuOutcome lane_download(GpuCall *call, const Lane *lane, const void *source, size_t bytes);

/*
 * Runs tiles 0 to count - 1 through the lanes. `start` queues a tile's work on an idle lane, and
 * `finish` takes its result from that lane once it is idle again; tiles finish in order.
 */
typedef GpuOutcome (*TileStep)(GpuCall *call, void *job, const Lane *lane, size_t tile);
GpuOutcome lanes_run(GpuCall *call, void *job, size_t count, TileStep start, TileStep finish);
