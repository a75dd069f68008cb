/* The device, and the lanes that data takes to it and back. */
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
	for (Lane *lane = device.lanes; lane < device.lanes + LANE_COUNT; lane++)
		CUDA(call, cudaStreamCreateWithFlags, &lane->stream, cudaStreamNonBlocking);
	CUDA(call, cudaHostAlloc, (void **) &device.fault, sizeof(u32), cudaHostAllocMapped);
	(void) snprintf(call->message, sizeof(call->message), "%.200s, %zu MiB", properties.name,
					properties.totalGlobalMem >> 20);
	return GPU_DONE;
}

static void
free_buffers(void)
{
	device.buffer_bytes = 0;
	for (Lane *lane = device.lanes; lane < device.lanes + LANE_COUNT; lane++)
	{
		if (lane->host_in != NULL)
			cudaFreeHost(lane->host_in);
		if (lane->host_out != NULL)
			cudaFreeHost(lane->host_out);
		if (lane->device_in != NULL)
			cudaFree(lane->device_in);
		if (lane->device_out != NULL)
			cudaFree(lane->device_out);
		*lane = (Lane){.stream = lane->stream};
	}
}

void
device_close(void)
{
	/* Other libraries in the process may share the CUDA context, so it must not be reset. */
	free_buffers();
	for (Lane *lane = device.lanes; lane < device.lanes + LANE_COUNT; lane++)
		if (lane->stream != NULL)
			cudaStreamDestroy(lane->stream);
	if (device.fault != NULL)
		cudaFreeHost(device.fault);
	device = (Device){0};
}

static GpuOutcome
allocate_buffers(GpuCall *call, size_t bytes)
{
	for (Lane *lane = device.lanes; lane < device.lanes + LANE_COUNT; lane++)
	{
		CUDA(call, cudaHostAlloc, (void **) &lane->host_in, bytes, cudaHostAllocDefault);
		CUDA(call, cudaHostAlloc, (void **) &lane->host_out, bytes, cudaHostAllocDefault);
		CUDA(call, cudaMalloc, (void **) &lane->device_in, bytes);
		CUDA(call, cudaMalloc, (void **) &lane->device_out, bytes);
	}
	device.buffer_bytes = bytes;
	return GPU_DONE;
}

GpuOutcome
device_prepare(GpuCall *call)
{
	size_t bytes = MAX_BUFFER_BYTES;

	/* The lanes take at most half of the budget. */
	while (bytes > MIN_BUFFER_BYTES && bytes * 2 * LANE_COUNT > call->budget / 2)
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
device_lane_bytes(void)
{
	return device.buffer_bytes * 2 * LANE_COUNT;
}

bool
device_settle(void)
{
	/* An error that survives being read is one that has killed the context. */
	cudaGetLastError();
	return cudaDeviceSynchronize() == cudaSuccess;
}

GpuOutcome
lane_wait(GpuCall *call, const Lane *lane)
{
	cudaError_t state = cudaSuccess;

	for (size_t polls = 0; (state = cudaStreamQuery(lane->stream)) == cudaErrorNotReady; polls++)
		if (polls >= POLLS_BEFORE_SLEEP)
		{
			CALLBACK(call->proceed(call));
			nanosleep(&(struct timespec){0, SLEEP_NANOSECONDS}, NULL);
		}
	return cuda_outcome(call, "cudaStreamQuery", state);
}

GpuOutcome
lane_upload(GpuCall *call, const Lane *lane, void *destination, size_t bytes)
{
	if (bytes > 0)
		CUDA(call, cudaMemcpyAsync, destination, lane->host_in, bytes, cudaMemcpyHostToDevice,
			 lane->stream);
	call->bytes_in += bytes;
	return GPU_DONE;
}

GpuOutcome
lane_download(GpuCall *call, const Lane *lane, const void *source, size_t bytes)
{
	CUDA(call, cudaMemcpyAsync, lane->host_out, source, bytes, cudaMemcpyDeviceToHost,
		 lane->stream);
	call->bytes_out += bytes;
	return GPU_DONE;
}

GpuOutcome
lanes_run(GpuCall *call, void *job, size_t count, TileStep start, TileStep finish)
{
	for (size_t tile = 0; tile < count + LANE_COUNT; tile++)
	{
		const Lane *lane = &device.lanes[tile % LANE_COUNT];

		if (tile >= LANE_COUNT)
		{
			STEP(lane_wait(call, lane));
			if (finish != NULL)
				STEP(finish(call, job, lane, tile - LANE_COUNT));
		}
		if (tile > 0 && tile < count)
			CALLBACK(call->proceed(call));
		if (tile < count)
			STEP(start(call, job, lane, tile));
	}
	return GPU_DONE;
}
