/*
 * The device, and the CUDA streams that carry data to it and back.
 *
 * Each stream has its own staging buffers. A tile's upload, kernel and download are queued in order
 * on one stream. Meanwhile the host fills the next stream's buffer, so copies overlap with compute
 * and no CUDA events are needed.
 */
#pragma once

#include "gpu/kernels.h"

#include <cuda_runtime_api.h>

#define STREAM_COUNT 3

typedef struct DeviceStream
{
	cudaStream_t handle;
	/* Pinned. The host may touch them only after stream_wait(). */
	char *host_in;
	char *host_out;
	char *device_in;
	char *device_out;
} DeviceStream;

typedef struct Device
{
	DeviceStream streams[STREAM_COUNT];
	/* The size of each of a stream's four buffers, or 0 if they are not allocated. */
	size_t buffer_bytes;
	/* A kernel sets this if an element is an error. Pinned, and at the same address on the device.
	 */
	u32 *fault;
} Device;

extern Device device;

/* Returns from the caller on any outcome but GPU_DONE. */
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
/* Sizes the staging buffers for the call's budget. */
GpuOutcome device_prepare(GpuCall *call);
size_t device_staging_bytes(void);
/* Waits for the work that a failed call left queued. False if the CUDA context has died. */
bool device_drain(void);

/* Polls, so that the call can be cancelled and a long wait does not spin. */
GpuOutcome stream_wait(GpuCall *call, const DeviceStream *stream);
GpuOutcome stream_upload(GpuCall *call, const DeviceStream *stream, void *destination,
						 size_t bytes);
GpuOutcome stream_download(GpuCall *call, const DeviceStream *stream, const void *source,
						   size_t bytes);

/*
 * Runs tiles 0 to count - 1 through the streams. `start` queues a tile's work on an idle stream,
 * and `finish` takes its result from that stream once it is idle again; tiles finish in order.
 */
typedef GpuOutcome (*TileStep)(GpuCall *call, void *job, const DeviceStream *stream, size_t tile);
GpuOutcome streams_run_tiles(GpuCall *call, void *job, size_t count, TileStep start,
							 TileStep finish);
