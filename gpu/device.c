/* The device, and the CUDA streams that carry data to it and back. */
#include "gpu/device.h"

#include <stdio.h>
#include <time.h>

/* Large enough to hide the cost of a launch, and small enough to stay in the CPU's cache. */
#define MAX_BUFFER_BYTES ((size_t) 4 << 20)
/* Enough for the largest program and a few hundred elements of each of its inputs. */
#define MIN_BUFFER_BYTES ((size_t) 256 << 10)
/* Most waits are shorter than a sleep would be. */
#define POLLS_BEFORE_SLEEP 500
#define SLEEP_NANOSECONDS 50000

Device device;

GpuOutcome
cuda_outcome(GpuCall *call, const char *function, cudaError_t error)
{
	if (error == cudaSuccess)
		return GPU_DONE;
	(void) snprintf(call->message, sizeof(call->message), "%s: %s", function,
					error == cudaErrorInsufficientDriver
						? "no NVIDIA driver, or one that is too old"
						: cudaGetErrorString(error));
	return error == cudaErrorMemoryAllocation ? GPU_NO_MEMORY : GPU_FAILED;
}

GpuOutcome
device_open(GpuCall *call, int index)
{
	struct cudaDeviceProp properties;
	int count = 0;

	CUDA(call, cudaGetDeviceCount, &count);
	if (index >= count)
	{
		(void) snprintf(call->message, sizeof(call->message), "there is no device %d among %d",
						index, count);
		return GPU_FAILED;
	}
	CUDA(call, cudaGetDeviceProperties, &properties, index);
	CUDA(call, cudaSetDevice, index);
	for (DeviceStream *stream = device.streams; stream < device.streams + STREAM_COUNT; stream++)
		CUDA(call, cudaStreamCreateWithFlags, &stream->handle, cudaStreamNonBlocking);
	CUDA(call, cudaHostAlloc, (void **) &device.fault, sizeof(u32), cudaHostAllocMapped);
	(void) snprintf(call->message, sizeof(call->message), "%.200s, %zu MiB", properties.name,
					properties.totalGlobalMem >> 20);
	return GPU_DONE;
}

static void
free_buffers(void)
{
	device.buffer_bytes = 0;
	for (DeviceStream *stream = device.streams; stream < device.streams + STREAM_COUNT; stream++)
	{
		if (stream->host_in != NULL)
			cudaFreeHost(stream->host_in);
		if (stream->host_out != NULL)
			cudaFreeHost(stream->host_out);
		if (stream->device_in != NULL)
			cudaFree(stream->device_in);
		if (stream->device_out != NULL)
			cudaFree(stream->device_out);
		*stream = (DeviceStream){.handle = stream->handle};
	}
}

void
device_close(void)
{
	/* Other libraries in the process may share the CUDA context, so it must not be reset. */
	free_buffers();
	for (DeviceStream *stream = device.streams; stream < device.streams + STREAM_COUNT; stream++)
		if (stream->handle != NULL)
			cudaStreamDestroy(stream->handle);
	if (device.fault != NULL)
		cudaFreeHost(device.fault);
	device = (Device){0};
}

static GpuOutcome
allocate_buffers(GpuCall *call, size_t bytes)
{
	for (DeviceStream *stream = device.streams; stream < device.streams + STREAM_COUNT; stream++)
	{
		CUDA(call, cudaHostAlloc, (void **) &stream->host_in, bytes, cudaHostAllocDefault);
		CUDA(call, cudaHostAlloc, (void **) &stream->host_out, bytes, cudaHostAllocDefault);
		CUDA(call, cudaMalloc, (void **) &stream->device_in, bytes);
		CUDA(call, cudaMalloc, (void **) &stream->device_out, bytes);
	}
	device.buffer_bytes = bytes;
	return GPU_DONE;
}

GpuOutcome
device_prepare(GpuCall *call)
{
	size_t bytes = MAX_BUFFER_BYTES;

	/* The staging buffers take at most half of the budget. */
	while (bytes > MIN_BUFFER_BYTES && bytes * 2 * STREAM_COUNT > call->budget / 2)
		bytes /= 2;
	*device.fault = 0;
	if (bytes == device.buffer_bytes)
		return GPU_DONE;
	free_buffers();

	GpuOutcome outcome = allocate_buffers(call, bytes);

	if (outcome != GPU_DONE)
		free_buffers();
	return outcome;
}

size_t
device_staging_bytes(void)
{
	return device.buffer_bytes * 2 * STREAM_COUNT;
}

bool
device_drain(void)
{
	/* This clears an ordinary error. A sticky one remains, and means that the context is dead. */
	cudaGetLastError();
	return cudaDeviceSynchronize() == cudaSuccess;
}

GpuOutcome
stream_wait(GpuCall *call, const DeviceStream *stream)
{
	cudaError_t state = cudaSuccess;

	for (size_t polls = 0; (state = cudaStreamQuery(stream->handle)) == cudaErrorNotReady; polls++)
		if (polls >= POLLS_BEFORE_SLEEP)
		{
			CALLBACK(call->proceed(call));
			nanosleep(&(struct timespec){0, SLEEP_NANOSECONDS}, NULL);
		}
	return cuda_outcome(call, "cudaStreamQuery", state);
}

GpuOutcome
stream_upload(GpuCall *call, const DeviceStream *stream, void *destination, size_t bytes)
{
	if (bytes > 0)
		CUDA(call, cudaMemcpyAsync, destination, stream->host_in, bytes, cudaMemcpyHostToDevice,
			 stream->handle);
	call->bytes_in += bytes;
	return GPU_DONE;
}

GpuOutcome
stream_download(GpuCall *call, const DeviceStream *stream, const void *source, size_t bytes)
{
	CUDA(call, cudaMemcpyAsync, stream->host_out, source, bytes, cudaMemcpyDeviceToHost,
		 stream->handle);
	call->bytes_out += bytes;
	return GPU_DONE;
}

GpuOutcome
streams_run_tiles(GpuCall *call, void *job, size_t count, TileStep start, TileStep finish)
{
	for (size_t tile = 0; tile < count + STREAM_COUNT; tile++)
	{
		const DeviceStream *stream = &device.streams[tile % STREAM_COUNT];

		if (tile >= STREAM_COUNT)
		{
			STEP(stream_wait(call, stream));
			if (finish != NULL)
				STEP(finish(call, job, stream, tile - STREAM_COUNT));
		}
		if (tile > 0 && tile < count)
			CALLBACK(call->proceed(call));
		if (tile < count)
			STEP(start(call, job, stream, tile));
	}
	return GPU_DONE;
}
