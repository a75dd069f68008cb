/*
 * Products and passes over a batch of rows, with the values between them left on the device.
 *
 * A tile is some of the rows. It takes one upload, a launch for each value, and one download.
 * device_in holds the passes' programs, then the inputs, then the intermediate values. device_out
 * holds the outputs.
 */
#include "gpu/chains.h"

#include "gpu/cublas.h"
#include "gpu/passes.h"
#include "gpu/resident.h"

#define ALIGNMENT 256
#define MAX_SHARED 256
/* The multiplications in one launch, which cannot be interrupted. */
#define MAX_TILE_WORK ((size_t) 1 << 33)

typedef struct ChainJob
{
	const GpuChain *chain;
	size_t tile_rows;
	/* Where each value, and each pass's program, lies in its buffer. */
	size_t offsets[MAX_CHAIN_VALUES];
	size_t programs[MAX_CHAIN_VALUES];
	size_t upload_bytes;
	size_t download_bytes;
	/* The operands that all rows share, on the device, in the order in which the values read them.
	 */
	const void *shared[MAX_SHARED];
	int shared_count;
} ChainJob;

static bool
is_input(const GpuValue *value)
{
	return value->product == NULL && value->pass == NULL;
}

static size_t
take_bytes(size_t *used, size_t bytes)
{
	size_t offset = *used;

	*used += divide_up(bytes, ALIGNMENT) * ALIGNMENT;
	return offset;
}

/* False if one row does not fit the buffers. */
static bool
lay_out_tile(ChainJob *job)
{
	const GpuChain *chain = job->chain;
	size_t used = 0;
	size_t row_bytes = 0;

	job->tile_rows = chain->rows;
	for (int i = 0; i < chain->value_count; i++)
	{
		const GpuValue *value = &chain->values[i];

		row_bytes += value->row_bytes;
		if (value->pass != NULL)
			job->programs[i] = take_bytes(&used, pass_program_bytes(value->pass));
		if (value->product != NULL)
			job->tile_rows =
				LESSER(job->tile_rows, MAX_TILE_WORK / (value->product->n * value->product->k));
	}

	size_t fixed = used + (size_t) chain->value_count * ALIGNMENT;

	if (fixed + row_bytes > device.buffer_bytes)
		return false;
	job->tile_rows = LESSER(job->tile_rows, (device.buffer_bytes - fixed) / GREATER(row_bytes, 1));
	for (int i = 0; i < chain->value_count; i++)
		if (is_input(&chain->values[i]))
			job->offsets[i] = take_bytes(&used, job->tile_rows * chain->values[i].row_bytes);
	job->upload_bytes = used;
	for (int i = 0; i < chain->value_count; i++)
		if (!is_input(&chain->values[i]))
			job->offsets[i] = take_bytes(chain->values[i].is_output ? &job->download_bytes : &used,
										 job->tile_rows * chain->values[i].row_bytes);
	return true;
}

static GpuOutcome
place_shared(GpuCall *call, ChainJob *job, const Array *array, DType dtype)
{
	if (job->shared_count == MAX_SHARED)
		return GPU_TOO_LARGE;
	STEP(resident_place(call, array, dtype, &job->shared[job->shared_count]));
	return job->shared[job->shared_count++] != NULL ? GPU_DONE : GPU_TOO_LARGE;
}

static GpuOutcome
place_operands(GpuCall *call, ChainJob *job, int reader)
{
	const Product *product = job->chain->values[reader].product;
	const Pass *pass = job->chain->values[reader].pass;

	if (product != NULL)
		return place_shared(
			call, job,
			&(Array){product->b.data, product->b.dtype, product->b.count, product->b.identity},
			product->computed);
	if (pass != NULL && pass->register_count >= MAX_REGISTERS)
		return GPU_TOO_LARGE;
	for (int i = 0; pass != NULL && i < pass->load_count; i++)
	{
		const Load *load = &pass->loads[i];

		if (load->kind != LOAD_SINGLE && chain_find(job->chain, reader, load->data) < 0)
			STEP(place_shared(call, job,
							  &(Array){load->data, load->dtype, load->count, load->identity},
							  load->dtype));
	}
	return GPU_DONE;
}

static char *
device_address(const ChainJob *job, const DeviceStream *stream, int value)
{
	return (job->chain->values[value].is_output ? stream->device_out : stream->device_in) +
		   job->offsets[value];
}

static size_t
rows_of_tile(const ChainJob *job, size_t tile)
{
	return LESSER(job->tile_rows, job->chain->rows - tile * job->tile_rows);
}

/* Every row is walked alike, so a tile's positions count from its own first row. */
static void
stage_program(const ChainJob *job, const DeviceStream *stream, int value, int *next_shared)
{
	const Pass *pass = job->chain->values[value].pass;
	Load *loads = pass_write_program(pass, stream->host_in + job->programs[value]);

	for (int i = 0; i < pass->load_count; i++)
		if (loads[i].kind != LOAD_SINGLE)
		{
			int source = chain_find(job->chain, value, loads[i].data);

			loads[i].data =
				source >= 0 ? device_address(job, stream, source) : job->shared[(*next_shared)++];
		}
}

static GpuOutcome
launch_product(GpuCall *call, const ChainJob *job, const DeviceStream *stream, int value,
			   const void *weights, size_t rows)
{
	const Product *product = job->chain->values[value].product;
	int source = chain_find(job->chain, value, product->a.data);

	return cublas_multiply(call, stream, product->computed, 1, rows, product->n, product->k,
						   (Matrices){device_address(job, stream, source), product->k, 0, false},
						   (Matrices){weights, product->b.stride, 0, product->b.transposed}, false,
						   device_address(job, stream, value));
}

static GpuOutcome
start_tile(GpuCall *call, void *argument, const DeviceStream *stream, size_t tile)
{
	const ChainJob *job = argument;
	const GpuChain *chain = job->chain;
	size_t rows = rows_of_tile(job, tile);
	const void *weights[MAX_CHAIN_VALUES] = {NULL};

	for (int i = 0, next_shared = 0; i < chain->value_count; i++)
	{
		const GpuValue *value = &chain->values[i];

		if (value->product != NULL)
			weights[i] = job->shared[next_shared++];
		else if (value->pass != NULL)
			stage_program(job, stream, i, &next_shared);
		else
			memcpy(stream->host_in + job->offsets[i],
				   (const char *) value->host + tile * job->tile_rows * value->row_bytes,
				   rows * value->row_bytes);
	}
	STEP(stream_upload(call, stream, stream->device_in, job->upload_bytes));
	for (int i = 0; i < chain->value_count; i++)
	{
		const Pass *pass = chain->values[i].pass;

		if (pass != NULL)
			STEP(pass_launch(call, stream, pass, stream->device_in + job->programs[i], 0,
							 pass->count / chain->rows * rows, device_address(job, stream, i)));
		else if (chain->values[i].product != NULL)
			STEP(launch_product(call, job, stream, i, weights[i], rows));
	}
	return stream_download(call, stream, stream->device_out, job->download_bytes);
}

static GpuOutcome
finish_tile(GpuCall *call, void *argument, const DeviceStream *stream, size_t tile)
{
	const ChainJob *job = argument;

	for (int i = 0; i < job->chain->value_count; i++)
	{
		const GpuValue *value = &job->chain->values[i];

		if (value->is_output)
			memcpy((char *) value->host + tile * job->tile_rows * value->row_bytes,
				   stream->host_out + job->offsets[i], rows_of_tile(job, tile) * value->row_bytes);
	}
	return *(volatile u32 *) device.fault != 0 ? GPU_FAULT : GPU_DONE;
}

GpuOutcome
chains_run(GpuCall *call, const GpuChain *chain)
{
	ChainJob job = {.chain = chain};

	if (!lay_out_tile(&job))
		return GPU_TOO_LARGE;
	for (int i = 0; i < chain->value_count; i++)
		STEP(place_operands(call, &job, i));
	return streams_run_tiles(call, &job, divide_up(chain->rows, job.tile_rows), start_tile,
							 finish_tile);
}
