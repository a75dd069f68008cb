/*
 * Matrix products, a tile of the result at a time. Each factor either lies whole on the device or
 * is uploaded with each tile, so a product of any size runs within the budget.
 */
#include "gpu/products.h"

#include "gpu/cublas.h"
#include "gpu/resident.h"

/* The multiplications in one launch, which cannot be interrupted. */
#define MAX_TILE_WORK ((size_t) 1 << 33)
#define MAX_GROUP 65535
#define ALIGNMENT 256

typedef struct ProductJob
{
	const Product *product;
	/* NULL for a factor that comes with each tile. */
	const char *whole_a;
	const char *whole_b;
	/* A tile is `group` whole matrices, or part of one. */
	size_t group;
	size_t rows;
	size_t columns;
	size_t depth;
} ProductJob;

static GpuOutcome
place_factor(GpuCall *call, const Product *product, const Factor *factor, bool reused,
			 const char **whole)
{
	/* cuBLAS needs one constant stride between the matrices of a batch. */
	bool even = product->batches == 1 || factor->batch.rank == 1;
	Array array = {factor->data, factor->dtype, factor->count, factor->identity};
	const void *address = NULL;

	if (even &&
		(factor->identity != 0 || reused || resident_pins_in_place(&array, product->computed)))
		STEP(resident_place(call, &array, product->computed, &address));
	*whole = address;
	return GPU_DONE;
}

static void
choose_tiles(ProductJob *job, size_t capacity)
{
	const Product *product = job->product;
	size_t share = job->whole_a == NULL && job->whole_b == NULL ? capacity / 2 : capacity;
	size_t side = (size_t) sqrt((f64) share);

	job->columns =
		LESSER(product->n, job->whole_b != NULL ? capacity : GREATER(side, share / product->k));
	job->depth = LESSER(product->k, job->whole_b != NULL ? share : share / job->columns);
	job->rows = LESSER(product->m, capacity / job->columns);
	if (job->whole_a == NULL)
		job->rows = LESSER(job->rows, share / job->depth);
	job->depth = LESSER(job->depth, MAX_TILE_WORK / (job->rows * job->columns));

	size_t largest =
		GREATER(job->rows * job->columns, GREATER(job->rows, job->columns) * job->depth);
	bool is_whole =
		job->rows == product->m && job->columns == product->n && job->depth == product->k;

	job->group = is_whole ? GREATER(LESSER(share / largest, MAX_GROUP), 1) : 1;
}

static Tile
tile_of(const ProductJob *job, size_t index, size_t *group)
{
	const Product *product = job->product;
	size_t across = divide_up(product->n, job->columns);
	size_t down = divide_up(product->m, job->rows);
	Tile tile = {index / (across * down) * job->group, index / across % down * job->rows,
				 index % across * job->columns, 0, 0};

	tile.rows = LESSER(job->rows, product->m - tile.row);
	tile.columns = LESSER(job->columns, product->n - tile.column);
	*group = LESSER(job->group, product->batches - tile.batch);
	return tile;
}

/* Finds a factor's tiles on the device, or packs them into the staging buffer at `used`. */
static GpuOutcome
stage_factor(GpuCall *call, const Product *product, const DeviceStream *stream,
			 const Factor *factor, const char *whole, Tile tile, size_t group, size_t *used,
			 Matrices *matrices)
{
	size_t size = dtype_size(product->computed);

	if (whole != NULL)
	{
		*matrices =
			(Matrices){whole + tile_offset(factor, &tile) * size, factor->stride,
					   group > 1 ? (size_t) factor->batch.strides[0] : 0, factor->transposed};
		return GPU_DONE;
	}
	*used = divide_up(*used, ALIGNMENT) * ALIGNMENT;
	*matrices = (Matrices){stream->device_in + *used, factor->transposed ? tile.rows : tile.columns,
						   tile.rows * tile.columns, factor->transposed};
	for (size_t i = 0; i < group; i++, tile.batch++, *used += matrices->batch_stride * size)
		CALLBACK(call->pack_tile(call, factor, &tile, stream->host_in + *used));
	return GPU_DONE;
}

static GpuOutcome
start_tile(GpuCall *call, void *argument, const DeviceStream *stream, size_t index)
{
	const ProductJob *job = argument;
	const Product *product = job->product;
	size_t group = 0;
	Tile tile = tile_of(job, index, &group);

	for (size_t done = 0; done < product->k; done += job->depth)
	{
		size_t depth = LESSER(job->depth, product->k - done);
		size_t used = 0;
		Matrices a;
		Matrices b;

		if (done > 0)
		{
			STEP(stream_wait(call, stream));
			CALLBACK(call->proceed(call));
		}
		STEP(stage_factor(call, product, stream, &product->a, job->whole_a,
						  (Tile){tile.batch, tile.row, done, tile.rows, depth}, group, &used, &a));
		STEP(stage_factor(call, product, stream, &product->b, job->whole_b,
						  (Tile){tile.batch, done, tile.column, depth, tile.columns}, group, &used,
						  &b));
		STEP(stream_upload(call, stream, stream->device_in, used));
		STEP(cublas_multiply(call, stream, product->computed, group, tile.rows, tile.columns, depth,
							 a, b, done > 0, stream->device_out));
	}
	return stream_download(call, stream, stream->device_out,
						   group * tile.rows * tile.columns * dtype_size(product->computed));
}

static GpuOutcome
finish_tile(GpuCall *call, void *argument, const DeviceStream *stream, size_t index)
{
	const ProductJob *job = argument;
	size_t group = 0;
	Tile tile = tile_of(job, index, &group);

	/* The matrices of a group are end to end in the result too. */
	tile.rows *= group;
	CALLBACK(call->finish_tile(call, &tile, stream->host_out));
	return GPU_DONE;
}

static size_t
tile_count(const ProductJob *job)
{
	return divide_up(job->product->batches, job->group) * divide_up(job->product->m, job->rows) *
		   divide_up(job->product->n, job->columns);
}

GpuOutcome
products_run(GpuCall *call, const Product *product)
{
	size_t capacity = (device.buffer_bytes - ALIGNMENT) / dtype_size(product->computed);
	ProductJob job = {.product = product};

	/* A factor that several tiles need is uploaded once, whole. */
	choose_tiles(&job, capacity);
	STEP(place_factor(call, product, &product->b, job.rows < product->m, &job.whole_b));
	choose_tiles(&job, capacity);
	STEP(place_factor(call, product, &product->a, job.columns < product->n, &job.whole_a));
	choose_tiles(&job, capacity);
	return streams_run_tiles(call, &job, tile_count(&job), start_tile, finish_tile);
}
