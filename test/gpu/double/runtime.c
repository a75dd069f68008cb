/*
 * A stand-in for the CUDA runtime: a test double, never installed.
 *
 * Device memory cannot be touched but by queued work, and queued work is held back until its stream
 * is waited for. So a host read of device memory crashes, and a missing wait gives a wrong answer.
 */
#include "gpu/double/double.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define PAGE ((size_t) 4096)
#define MAX_REGIONS 128
#define MAX_STREAMS 8
#define MAX_QUEUED 64

typedef struct Region
{
	char *address;
	size_t bytes;
	bool on_device;
} Region;

typedef struct Queued
{
	void (*work)(const void *);
	_Alignas(8) char argument[256];
} Queued;

struct CUstream_st
{
	Queued queue[MAX_QUEUED];
	int length;
	bool polled;
	bool exists;
};

typedef struct Copy
{
	void *to;
	const void *from;
	size_t bytes;
} Copy;

static void *
allocate_foreign(size_t bytes)
{
	void *address = NULL;

	return cudaMalloc(&address, bytes) == cudaSuccess ? address : NULL;
}

static void
free_foreign(void *address)
{
	cudaFree(address);
}

extern __attribute__((visibility("default"))) DoubleControl double_control;
DoubleControl double_control = {.allocate_foreign = allocate_foreign, .free_foreign = free_foreign};

static Region regions[MAX_REGIONS];
static Region registered;
static struct CUstream_st streams[MAX_STREAMS];

#define ENTER(failure)                                \
	do                                                \
	{                                                 \
		cudaError_t injected = double_enter(failure); \
                                                      \
		if (injected != cudaSuccess)                  \
			return injected;                          \
	} while (0)

void
double_misuse(const char *what)
{
	(void) fprintf(stderr, "CUDA stand-in: %s\n", what);
	abort();
}

cudaError_t
double_enter(cudaError_t failure)
{
	bool fails = double_control.fail_in > 0 && --double_control.fail_in == 0;

	double_control.dead |= fails && double_control.fatal;
	return double_control.dead ? cudaErrorIllegalAddress : fails ? failure : cudaSuccess;
}

void
double_check_range(const void *address, size_t bytes, bool on_device)
{
	if (!on_device && address == registered.address && bytes <= registered.bytes)
		return;
	for (const Region *region = regions; region < regions + MAX_REGIONS; region++)
		if (region->address != NULL && region->on_device == on_device &&
			(const char *) address >= region->address &&
			(const char *) address + bytes <= region->address + region->bytes)
			return;
	double_misuse(on_device ? "a range is not in device memory"
							: "a range is not in pinned memory");
}

/* Whole pages only: the rest of the block is AddressSanitizer's to guard. */
static void
protect(const Region *region, int access)
{
	if (region->address != NULL && region->on_device)
		mprotect(region->address, region->bytes / PAGE * PAGE, access);
}

static void
drain(cudaStream_t stream)
{
	if (stream->length == 0)
		return;
	for (int i = 0; i < MAX_REGIONS; i++)
		protect(&regions[i], PROT_READ | PROT_WRITE);
	for (int i = 0; i < stream->length && !double_control.dead; i++)
		stream->queue[i].work(stream->queue[i].argument);
	for (int i = 0; i < MAX_REGIONS; i++)
		protect(&regions[i], PROT_NONE);
	double_control.queued -= stream->length;
	stream->length = 0;
	stream->polled = false;
}

/* In reverse, since streams promise no order among themselves. */
static void
drain_all(void)
{
	for (int i = MAX_STREAMS - 1; i >= 0; i--)
		drain(&streams[i]);
}

void
double_enqueue(cudaStream_t stream, void (*work)(const void *), const void *argument, size_t size)
{
	if (stream == NULL || !stream->exists || stream->length == MAX_QUEUED ||
		size > sizeof(stream->queue[0].argument))
		double_misuse("work cannot be queued");
	stream->queue[stream->length].work = work;
	memcpy(stream->queue[stream->length++].argument, argument, size);
	double_control.queued++;
}

static cudaError_t
allocate(void **address, size_t bytes, bool on_device)
{
	Region *region = regions;

	ENTER(cudaErrorMemoryAllocation);
	while (region < regions + MAX_REGIONS && region->address != NULL)
		region++;
	if (region == regions + MAX_REGIONS || posix_memalign(address, PAGE, bytes) != 0)
		return cudaErrorMemoryAllocation;
	*region = (Region){*address, bytes, on_device};
	protect(region, PROT_NONE);
	double_control.device_bytes += on_device ? bytes : 0;
	double_control.pinned_bytes += on_device ? 0 : bytes;
	return cudaSuccess;
}

static void
free_region(Region *region)
{
	protect(region, PROT_READ | PROT_WRITE);
	free(region->address);
	double_control.device_bytes -= region->on_device ? region->bytes : 0;
	double_control.pinned_bytes -= region->on_device ? 0 : region->bytes;
	*region = (Region){0};
}

static cudaError_t
release(const void *address, bool on_device)
{
	drain_all();
	for (Region *region = regions; region < regions + MAX_REGIONS; region++)
		if (region->address == address && region->on_device == on_device)
		{
			free_region(region);
			return cudaSuccess;
		}
	double_misuse("freeing what was not allocated");
}

cudaError_t
cudaMalloc(void **devPtr, size_t size)
{
	return allocate(devPtr, size, true);
}

cudaError_t
cudaHostAlloc(void **pHost, size_t size, unsigned int flags)
{
	return allocate(pHost, size, false);
}

cudaError_t
cudaFree(void *devPtr)
{
	return release(devPtr, true);
}

cudaError_t
cudaFreeHost(void *ptr)
{
	return release(ptr, false);
}

cudaError_t
cudaHostRegister(void *ptr, size_t size, unsigned int flags)
{
	ENTER(cudaErrorMemoryAllocation);
	if (registered.address != NULL)
		double_misuse("memory was left registered");
	registered = (Region){ptr, size, false};
	return cudaSuccess;
}

cudaError_t
cudaHostUnregister(void *ptr)
{
	if (ptr != registered.address || double_control.queued > 0)
		double_misuse("unregistering memory that is in use, or was not registered");
	registered = (Region){0};
	return cudaSuccess;
}

cudaError_t
cudaStreamSynchronize(cudaStream_t stream)
{
	drain(stream);
	return double_enter(cudaErrorUnknown);
}

cudaError_t
cudaGetDeviceCount(int *count)
{
	const char *path = getenv("CUDA_DOUBLE_FAILURE");
	FILE *orders = path != NULL ? fopen(path, "r") : NULL;
	char line[64];
	char *rest = NULL;

	if (orders != NULL && fgets(line, sizeof(line), orders) != NULL)
	{
		double_control.fail_in = strtol(line, &rest, 10);
		double_control.fatal = strtol(rest, NULL, 10) != 0;
	}
	if (orders != NULL)
		(void) fclose(orders);
	ENTER(cudaErrorInsufficientDriver);
	*count = 1;
	return cudaSuccess;
}

cudaError_t
cudaGetDeviceProperties(struct cudaDeviceProp *prop, int device)
{
	ENTER(cudaErrorUnknown);
	*prop = (struct cudaDeviceProp){.name = "test double, not a GPU"};
	return cudaSuccess;
}

cudaError_t
cudaSetDevice(int device)
{
	return double_enter(cudaErrorDevicesUnavailable);
}

/* As the real one does, this destroys what every library in the process holds. */
cudaError_t
cudaDeviceReset(void)
{
	drain_all();
	memset(streams, 0, sizeof(streams));
	double_control.streams = 0;
	for (Region *region = regions; region < regions + MAX_REGIONS; region++)
		free_region(region);
	return cudaSuccess;
}

cudaError_t
cudaStreamCreateWithFlags(cudaStream_t *pStream, unsigned int flags)
{
	ENTER(cudaErrorMemoryAllocation);
	for (cudaStream_t stream = streams; stream < streams + MAX_STREAMS; stream++)
		if (!stream->exists)
		{
			stream->exists = true;
			double_control.streams++;
			*pStream = stream;
			return cudaSuccess;
		}
	double_misuse("streams are leaking");
}

cudaError_t
cudaStreamDestroy(cudaStream_t stream)
{
	if (stream == NULL || !stream->exists)
		double_misuse("destroying a stream that does not exist");
	drain(stream);
	stream->exists = false;
	double_control.streams--;
	return cudaSuccess;
}

/* The first query of queued work always says that it is not ready. */
cudaError_t
cudaStreamQuery(cudaStream_t stream)
{
	ENTER(cudaErrorUnknown);
	if (stream->length > 0 && !stream->polled)
	{
		stream->polled = true;
		return cudaErrorNotReady;
	}
	drain(stream);
	return cudaSuccess;
}

cudaError_t
cudaDeviceSynchronize(void)
{
	drain_all();
	return double_control.dead ? cudaErrorIllegalAddress : cudaSuccess;
}

cudaError_t
cudaGetLastError(void)
{
	return double_control.dead ? cudaErrorIllegalAddress : cudaSuccess;
}

const char *
cudaGetErrorString(cudaError_t error)
{
	return error == cudaErrorMemoryAllocation ? "out of memory" : "injected failure";
}

static void
run_copy(const void *argument)
{
	const Copy *copy = argument;

	memcpy(copy->to, copy->from, copy->bytes);
}

cudaError_t
cudaMemcpyAsync(void *dst, const void *src, size_t count, enum cudaMemcpyKind kind,
				cudaStream_t stream)
{
	ENTER(cudaErrorUnknown);
	double_check_range(dst, count, kind == cudaMemcpyHostToDevice);
	double_check_range(src, count, kind == cudaMemcpyDeviceToHost);
	double_enqueue(stream, run_copy, &(Copy){dst, src, count}, sizeof(Copy));
	return cudaSuccess;
}

cudaError_t
cudaLaunchKernel(const void *func, dim3 gridDim, dim3 blockDim, void **args, size_t sharedMem,
				 cudaStream_t stream)
{
	Launch launch = {(void (*)(KernelArguments)) func, gridDim.x, blockDim.x,
					 *(KernelArguments *) args[0]};

	ENTER(cudaErrorLaunchOutOfResources);
	if (gridDim.x == 0 || blockDim.x > BLOCK_THREADS)
		return cudaErrorInvalidConfiguration;
	double_check_range(launch.arguments.tile,
					   launch.arguments.count * dtype_size(launch.arguments.dtype), true);
	double_enqueue(stream, double_run_kernel, &launch, sizeof(launch));
	return cudaSuccess;
}
