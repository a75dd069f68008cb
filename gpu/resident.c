/* Whole operands on the device: for one call, or for as long as they repeat and there is room. */
#include "gpu/resident.h"

#define BLOCK_COUNT 32
/* Pinning cannot be interrupted, so no more than this is pinned at once. */
#define DIRECT_PIECE ((size_t) 64 << 20)

/* A block without an identity is kept only to be filled again, since cudaMalloc is slow. */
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

static Block blocks[BLOCK_COUNT];
static u64 present_call;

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

/* Frees the block that has gone unused for longest, unless this call uses them all. */
static bool
evict(void)
{
	Block *oldest = NULL;

	for (Block *block = blocks; block < blocks + BLOCK_COUNT; block++)
		if (block->address != NULL && block->last_call < present_call &&
			(oldest == NULL || block->last_call < oldest->last_call))
			oldest = block;
	if (oldest != NULL)
		free_block(oldest);
	return oldest != NULL;
}

static bool
make_room(const GpuCall *call, size_t bytes)
{
	if (device_lane_bytes() + bytes > call->budget)
		return false;
	while (device_lane_bytes() + resident_bytes() + bytes > call->budget)
		if (!evict())
			return false;
	return true;
}

void
resident_start(const GpuCall *call)
{
	present_call++;
	make_room(call, 0);
}

static Block *
unused_slot(void)
{
	do
		for (Block *block = blocks; block < blocks + BLOCK_COUNT; block++)
			if (block->address == NULL)
				return block;
	while (evict());
	return NULL;
}

/* NULL if the budget or the device has no room. */
static GpuOutcome
take_block(GpuCall *call, size_t bytes, Block **taken)
{
	for (*taken = blocks; *taken < blocks + BLOCK_COUNT; ++*taken)
		if ((*taken)->identity == 0 && (*taken)->last_call < present_call &&
			(*taken)->bytes >= bytes && (*taken)->bytes <= 2 * bytes)
			return GPU_DONE;
	*taken = make_room(call, bytes) ? unused_slot() : NULL;
	if (*taken == NULL)
		return GPU_DONE;

	void *address = NULL;
	cudaError_t error = cudaMalloc(&address, bytes);

	if (error == cudaSuccess)
		**taken = (Block){.address = address, .bytes = bytes};
	else if (error == cudaErrorMemoryAllocation)
	{
		/* The operand can still go through the lanes. */
		cudaGetLastError();
		*taken = NULL;
		return GPU_DONE;
	}
	return cuda_outcome(call, "cudaMalloc", error);
}

static GpuOutcome
upload_piece(GpuCall *call, void *job, const Lane *lane, size_t index)
{
	const Upload *upload = job;
	const Array *array = upload->array;
	size_t start = index * upload->piece;
	size_t count = LESSER(upload->piece, array->count - start);
	size_t size = dtype_size(upload->dtype);

	CALLBACK(call->convert(call, lane->host_in, upload->dtype,
						   (const char *) array->data + start * dtype_size(array->dtype),
						   array->dtype, count));
	return lane_upload(call, lane, upload->address + start * size, count * size);
}

bool
resident_goes_direct(const Array *array, DType dtype)
{
	return array->dtype == dtype && array->count * dtype_size(dtype) >= 2 * device.buffer_bytes;
}

/* Sets `sent` to false if the system will not pin the memory. */
static GpuOutcome
upload_direct(GpuCall *call, const Array *array, char *address, bool *sent)
{
	size_t bytes = array->count * dtype_size(array->dtype);
	cudaStream_t stream = device.lanes[0].stream;

	for (size_t done = 0; done < bytes; done += DIRECT_PIECE)
	{
		char *piece = (char *) array->data + done;
		size_t length = LESSER(DIRECT_PIECE, bytes - done);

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

	if (resident_goes_direct(array, dtype))
		STEP(upload_direct(call, array, address, &sent));
	return sent ? GPU_DONE
				: lanes_run(call, &upload, divide_up(array->count, upload.piece), upload_piece,
							NULL);
}

GpuOutcome
resident_place(GpuCall *call, const Array *array, DType dtype, const void **address)
{
	Block *block = blocks;

	while (block < blocks + BLOCK_COUNT &&
		   !(array->identity != 0 && block->identity == array->identity && block->dtype == dtype))
		block++;
	if (block == blocks + BLOCK_COUNT)
	{
		*address = NULL;
		STEP(take_block(call, array->count * dtype_size(dtype), &block));
		if (block == NULL)
			return GPU_DONE;

		/* It takes the identity only once it is whole. */
		STEP(upload_array(call, array, dtype, block->address));
		block->identity = array->identity;
		block->dtype = dtype;
	}
	block->last_call = present_call;
	*address = block->address;
	return GPU_DONE;
}
