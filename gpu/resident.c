/* Whole operands in device memory. One that repeats between calls is cached while there is room. */
#include "gpu/resident.h"

/* The blocks of rows that a fit goes over have places of their own, after the operands'. */
#define OPERAND_COUNT 32
#define BLOCK_COUNT (OPERAND_COUNT + GPU_ROW_BLOCKS)
/* Pinning cannot be interrupted, so no more than this is pinned at once. */
#define MAX_PINNED_BYTES ((size_t) 64 << 20)

/* A block with identity 0 caches nothing. It is kept for reuse, because cudaMalloc is slow. */
typedef struct Block
{
	char *address;
	size_t bytes;
	u64 identity;
	DType dtype;
	u64 last_call;
} Block;

typedef struct Upload
{
	const Array *array;
	DType dtype;
	char *address;
	size_t piece;
} Upload;

typedef struct Places
{
	Block *first;
	Block *end;
} Places;

static Block blocks[BLOCK_COUNT];
static u64 current_call;

size_t
resident_bytes(void)
{
	size_t bytes = 0;

	for (int i = 0; i < BLOCK_COUNT; i++)
		bytes += blocks[i].bytes;
	return bytes;
}

static void
free_block(Block *block)
{
	if (block->address != NULL)
		cudaFree(block->address);
	*block = (Block){0};
}

void
resident_free_all(void)
{
	for (int i = 0; i < BLOCK_COUNT; i++)
		free_block(&blocks[i]);
}

/* Frees the least recently used block. False if this call is using them all. */
static bool
evict(Places places)
{
	Block *oldest = NULL;

	for (Block *block = places.first; block < places.end; block++)
		if (block->address != NULL && block->last_call < current_call &&
			(oldest == NULL || block->last_call < oldest->last_call))
			oldest = block;
	if (oldest != NULL)
		free_block(oldest);
	return oldest != NULL;
}

static bool
make_room(const GpuCall *call, size_t bytes)
{
	if (device_staging_bytes() + bytes > call->budget)
		return false;
	while (device_staging_bytes() + resident_bytes() + bytes > call->budget)
		if (!evict((Places){blocks, blocks + BLOCK_COUNT}))
			return false;
	return true;
}

void
resident_start(const GpuCall *call)
{
	current_call++;
	make_room(call, 0);
}

static Block *
unused_slot(Places places)
{
	do
		for (Block *block = places.first; block < places.end; block++)
			if (block->address == NULL)
				return block;
	while (evict(places));
	return NULL;
}

/* Sets `taken` to NULL if the budget or the device has no room. */
static GpuOutcome
take_block(GpuCall *call, Places places, size_t bytes, Block **taken)
{
	for (*taken = places.first; *taken < places.end; ++*taken)
		if ((*taken)->identity == 0 && (*taken)->last_call < current_call &&
			(*taken)->bytes >= bytes && (*taken)->bytes <= 2 * bytes)
			return GPU_DONE;
	*taken = make_room(call, bytes) ? unused_slot(places) : NULL;
	if (*taken == NULL)
		return GPU_DONE;

	void *address = NULL;
	cudaError_t error = cudaMalloc(&address, bytes);

	if (error == cudaSuccess)
		**taken = (Block){.address = address, .bytes = bytes};
	else if (error == cudaErrorMemoryAllocation)
	{
		/* The operand can still be sent a tile at a time. */
		cudaGetLastError();
		*taken = NULL;
		return GPU_DONE;
	}
	return cuda_outcome(call, "cudaMalloc", error);
}

static GpuOutcome
upload_piece(GpuCall *call, void *job, const DeviceStream *stream, size_t index)
{
	const Upload *upload = job;
	const Array *array = upload->array;
	size_t start = index * upload->piece;
	size_t count = LESSER(upload->piece, array->count - start);
	size_t size = dtype_size(upload->dtype);

	CALLBACK(call->convert(call, stream->host_in, upload->dtype,
						   (const char *) array->data + start * dtype_size(array->dtype),
						   array->dtype, count));
	return stream_upload(call, stream, upload->address + start * size, count * size);
}

bool
resident_pins_in_place(const Array *array, DType dtype)
{
	return array->dtype == dtype && array->count * dtype_size(dtype) >= 2 * device.buffer_bytes;
}

/* Sets `sent` to false if the system will not pin the memory. */
static GpuOutcome
upload_pinned_in_place(GpuCall *call, const Array *array, char *address, bool *sent)
{
	size_t bytes = array->count * dtype_size(array->dtype);
	cudaStream_t stream = device.streams[0].handle;

	for (size_t done = 0; done < bytes; done += MAX_PINNED_BYTES)
	{
		char *piece = (char *) array->data + done;
		size_t length = LESSER(MAX_PINNED_BYTES, bytes - done);

		CALLBACK(call->proceed(call));
		if (cudaHostRegister(piece, length, cudaHostRegisterDefault) != cudaSuccess)
		{
			cudaGetLastError();
			return GPU_DONE;
		}

		/* Whatever happens, the memory is idle and unpinned before the caller can free it. */
		cudaError_t queued =
			cudaMemcpyAsync(address + done, piece, length, cudaMemcpyHostToDevice, stream);
		cudaError_t finished = cudaStreamSynchronize(stream);

		cudaHostUnregister(piece);
		STEP(cuda_outcome(call, "cudaMemcpyAsync", queued != cudaSuccess ? queued : finished));
		call->bytes_in += length;
	}
	*sent = true;
	return GPU_DONE;
}

static GpuOutcome
upload_array(GpuCall *call, const Array *array, DType dtype, char *address)
{
	Upload upload = {array, dtype, address, device.buffer_bytes / dtype_size(dtype)};
	bool sent = false;

	if (resident_pins_in_place(array, dtype))
		STEP(upload_pinned_in_place(call, array, address, &sent));
	return sent ? GPU_DONE
				: streams_run_tiles(call, &upload, divide_up(array->count, upload.piece),
									upload_piece, NULL);
}

GpuOutcome
resident_place(GpuCall *call, const Array *array, DType dtype, const void **address)
{
	Places places = (array->identity & GPU_ROW_BLOCK_BIT) != 0
						? (Places){blocks + OPERAND_COUNT, blocks + BLOCK_COUNT}
						: (Places){blocks, blocks + OPERAND_COUNT};
	Block *block = places.first;

	while (block < places.end &&
		   !(array->identity != 0 && block->identity == array->identity && block->dtype == dtype))
		block++;
	if (block == places.end)
	{
		*address = NULL;
		STEP(take_block(call, places, array->count * dtype_size(dtype), &block));
		if (block == NULL)
			return GPU_DONE;

		/* The identity is set last, so that a failed upload is never found in the cache. */
		STEP(upload_array(call, array, dtype, block->address));
		block->identity = array->identity;
		block->dtype = dtype;
	}
	block->last_call = current_call;
	*address = block->address;
	return GPU_DONE;
}
