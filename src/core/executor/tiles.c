/* A product on the CPU, in tiles small enough for it to be cancelled between them. */
#include "core/executor/tiles.h"

#include "core/base/blas.h"
#include "kernels/prefetch.h"

#define TILE_SIDE ((size_t) 1024)
/* A thin tile goes deeper, up to this many elements of a factor. */
#define THIN_TILE_ELEMENTS ((size_t) 1 << 19)
/* Below this many multiplications, a call into BLAS costs more than it saves. */
#define SMALL_PRODUCT 1000

/* Lines `stride` apart in the dtype computed in. */
typedef struct Lines
{
	const void *data;
	size_t stride;
} Lines;

const void *
tile_address(const Factor *factor, const Tile *tile)
{
	return (const char *) factor->data + tile_offset(factor, tile) * dtype_size(factor->dtype);
}

bool
tile_pack(const ProductJob *job, const Factor *factor, const Tile *tile, void *out)
{
	DType computed = job->product.computed;
	const char *in = tile_address(factor, tile);
	size_t lines = factor->transposed ? tile->columns : tile->rows;
	size_t length = factor->transposed ? tile->rows : tile->columns;

	if (factor->stride == length)
	{
		length *= lines;
		lines = 1;
	}
	for (size_t line = 0; line < lines; line++)
		TRY(convert_elements(job->cx, (char *) out + line * length * dtype_size(computed), computed,
							 in + line * factor->stride * dtype_size(factor->dtype), factor->dtype,
							 length, CAST_EXPLICIT));
	return true;
}

static size_t
result_index(const Product *product, const Tile *tile)
{
	return (tile->batch * product->m + tile->row) * product->n + tile->column;
}

void *
tile_result_address(const ProductJob *job, const Tile *tile)
{
	return tensor_at(job->result, result_index(&job->product, tile));
}

bool
tile_finish(const ProductJob *job, const Tile *tile, const void *packed)
{
	const Product *product = &job->product;
	bool contiguous = tile->columns == product->n;
	size_t length = contiguous ? tile->rows * tile->columns : tile->columns;

	for (size_t line = 0; line < (contiguous ? 1 : tile->rows); line++)
	{
		size_t start = result_index(product, tile) + line * product->n;
		void *out = tensor_at(job->result, start);

		if (packed != NULL)
			TRY(convert_elements(job->cx, out, job->result->dtype,
								 (const char *) packed +
									 line * length * dtype_size(product->computed),
								 product->computed, length, CAST_ROUND));
		if (job->epilogue != NULL)
			TRY(runner_run(job->cx, job->epilogue, start, length, out));
	}
	return true;
}

static bool
read_tile(const ProductJob *job, const Factor *factor, const Tile *tile, void *buffer, Lines *lines)
{
	if (buffer == NULL)
	{
		*lines = (Lines){tile_address(factor, tile), factor->stride};
		return true;
	}
	*lines = (Lines){buffer, factor->transposed ? tile->rows : tile->columns};
	return tile_pack(job, factor, tile, buffer);
}

/* Says whether our own kernels suit the tile, in which case they have computed it. */
static bool
multiply_directly(const ProductJob *job, const Tile *tile, size_t depth, Lines a, Lines b,
				  Lines out)
{
	const Product *product = &job->product;
	const ProductKernels *kernels = job->cx->host->kernels->products;
	MatrixVectorKernel dot = kernels->dot_rows[product->computed];
	MatrixVectorKernel weigh = kernels->weigh_rows[product->computed];
	size_t size = dtype_size(product->computed);

	/* A vector times weights that repeat is likely to be a row of a scan. */
	if (product->m == 1 && product->a.identity == 0)
		prefetch_ahead(a.data, depth * size);
	else if (product->n == 1 && product->b.identity == 0)
		prefetch_ahead(b.data, depth * size);
	if (tile->columns == 1 && out.stride == 1 && (product->b.transposed || b.stride == 1))
	{
		if (product->a.transposed)
			weigh((void *) out.data, a.data, a.stride, depth, tile->rows, b.data);
		else
			dot((void *) out.data, a.data, a.stride, tile->rows, depth, b.data);
		return true;
	}
	if (product->a.transposed ||
		(tile->rows > 1 && tile->rows * tile->columns * depth > SMALL_PRODUCT))
		return false;
	for (size_t row = 0; row < tile->rows; row++)
	{
		const char *vector = (const char *) a.data + row * a.stride * size;
		char *line = (char *) out.data + row * out.stride * size;

		if (product->b.transposed)
			dot(line, b.data, b.stride, tile->columns, depth, vector);
		else
			weigh(line, b.data, b.stride, depth, tile->columns, vector);
	}
	return true;
}

typedef struct Buffers
{
	/* NULL where the dtype is already the one computed in. */
	void *a;
	void *b;
	void *out;
	size_t depth;
} Buffers;

static bool
multiply_tile(const ProductJob *job, const Tile *tile, const Buffers *buffers)
{
	const Product *product = &job->product;
	Lines out = buffers->out != NULL ? (Lines){buffers->out, tile->columns}
									 : (Lines){tile_result_address(job, tile), product->n};

	for (size_t done = 0; done < product->k; done += buffers->depth)
	{
		size_t depth = LESSER(buffers->depth, product->k - done);
		Lines a;
		Lines b;

		TRY(context_continue(job->cx));
		TRY(read_tile(job, &product->a, &(Tile){tile->batch, tile->row, done, tile->rows, depth},
					  buffers->a, &a));
		TRY(read_tile(job, &product->b,
					  &(Tile){tile->batch, done, tile->column, depth, tile->columns}, buffers->b,
					  &b));
		if (done == 0 && multiply_directly(job, tile, depth, a, b, out))
			continue;
		TRY(blas_gemm(job->cx, product->computed, tile->rows, tile->columns, depth,
					  (BlasMatrix){a.data, a.stride, product->a.transposed},
					  (BlasMatrix){b.data, b.stride, product->b.transposed}, done > 0,
					  (void *) out.data, out.stride));
	}
	return tile_finish(job, tile, buffers->out);
}

static bool
allocate_unless_computed_in(const ProductJob *job, DType dtype, size_t count, void **buffer)
{
	DType computed = job->product.computed;

	return dtype == computed ||
		   (*buffer = context_allocate(job->cx, count * dtype_size(computed))) != NULL;
}

bool
tiles_multiply(const ProductJob *job)
{
	const Product *product = &job->product;
	size_t rows = LESSER(product->m, TILE_SIDE);
	size_t columns = LESSER(product->n, TILE_SIDE);
	size_t deepest = GREATER(TILE_SIDE * sizeof(f32) / dtype_size(product->computed),
							 THIN_TILE_ELEMENTS / GREATER(rows, columns));
	Buffers buffers = {.depth = LESSER(product->k, deepest)};

	TRY(allocate_unless_computed_in(job, product->a.dtype, rows * buffers.depth, &buffers.a));
	TRY(allocate_unless_computed_in(job, product->b.dtype, columns * buffers.depth, &buffers.b));
	TRY(allocate_unless_computed_in(job, job->result->dtype, rows * columns, &buffers.out));
	for (size_t batch = 0; batch < product->batches; batch++)
		for (size_t row = 0; row < product->m; row += rows)
			for (size_t column = 0; column < product->n; column += columns)
			{
				Tile tile = {batch, row, column, LESSER(rows, product->m - row),
							 LESSER(columns, product->n - column)};

				TRY(multiply_tile(job, &tile, &buffers));
			}
	return true;
}
