/*
 * A product on the CPU, in tiles small enough for it to be cancelled between them.
 *
 * A product with a vector goes to our own kernels, whose bits depend on nothing but the values.
 * The bits from OpenBLAS may depend on the layout of a factor. So a factor that fusion has left
 * transposed is turned back, and OpenBLAS sees what it would see unfused. That is done a tile at a
 * time, or once in the operand cache if the factor repeats.
 */
#include "core/product/tiles.h"

#include "core/base/blas.h"
#include "core/base/walk.h"
#include "core/product/vector_product.h"

#define TILE_SIDE ((size_t) 1024)
/* A thin tile goes deeper, up to this many elements of a factor. */
#define THIN_TILE_ELEMENTS ((size_t) 1 << 19)
/* Below this many multiplications, a call into BLAS costs more than it saves. */
#define SMALL_PRODUCT 1000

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

	ASSERT(tile->row + tile->rows <= product->m && tile->column + tile->columns <= product->n);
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

/* Writes the whole of a factor that is one matrix, with its lines turned the other way. */
static bool
turn_factor(Context *cx, const void *job, void *out)
{
	const Factor *factor = job;
	size_t lines = factor->count / factor->stride;

	return transpose_matrix(cx, dtype_size(factor->dtype), out, (ptrdiff_t) lines, factor->data,
							(ptrdiff_t) factor->stride, factor->stride, lines);
}

/* Points a transposed factor at the cache's turned copy, if there can be one. */
static bool
turn_in_cache(Context *cx, const Operand *operand, Factor *factor, bool *is_turned)
{
	const i32 *lengths = operand->tensor.shape.lengths;
	/* The second bit is set in no layout of vector_product.c. */
	u64 layout = (u64) lengths[0] << 16 | 2;
	const void *turned = conversion_find(operand->cached, factor->dtype, layout);

	if (turned == NULL && lengths[0] > 1 && lengths[1] > 1)
		TRY(conversion_add(cx, operand->cached, factor->dtype, layout,
						   factor->count * dtype_size(factor->dtype), turn_factor, factor,
						   &turned));
	*is_turned = turned != NULL;
	if (*is_turned)
	{
		factor->data = turned;
		factor->transposed = !factor->transposed;
		factor->stride = (size_t) lengths[1];
	}
	return true;
}

/* A factor, and the buffers that its tiles go through on their way to BLAS. */
typedef struct TileReader
{
	Factor factor;
	/* NULL if the dtype is already the one computed in. */
	void *converted;
	/* NULL unless the tiles have to be turned. */
	void *turned;
} TileReader;

static bool
start_reader(const ProductJob *job, const Operand *operand, const Factor *factor, size_t tile_count,
			 TileReader *reader)
{
	DType computed = job->product.computed;
	size_t bytes = tile_count * dtype_size(computed);
	const void *cached = NULL;
	bool is_turned = !operand->is_transposed;

	*reader = (TileReader){*factor, NULL, NULL};
	TRY(factor->dtype == computed || operand_converted(job->cx, operand, computed, &cached));
	if (cached != NULL)
	{
		reader->factor.data = cached;
		reader->factor.dtype = computed;
	}
	if (reader->factor.dtype != computed)
		TRY((reader->converted = context_allocate(job->cx, bytes)) != NULL);
	else if (!is_turned)
		TRY(turn_in_cache(job->cx, operand, &reader->factor, &is_turned));
	return is_turned || (reader->turned = context_allocate(job->cx, bytes)) != NULL;
}

static bool
read_tile(const ProductJob *job, const TileReader *reader, const Tile *tile, BlasMatrix *matrix)
{
	const Factor *factor = &reader->factor;
	size_t size = dtype_size(job->product.computed);
	size_t lines = factor->transposed ? tile->columns : tile->rows;
	size_t length = factor->transposed ? tile->rows : tile->columns;

	*matrix = (BlasMatrix){tile_address(factor, tile), factor->stride, factor->transposed};
	if (reader->converted != NULL)
	{
		TRY(tile_pack(job, factor, tile, reader->converted));
		*matrix = (BlasMatrix){reader->converted, length, factor->transposed};
	}
	if (reader->turned == NULL)
		return true;
	TRY(transpose_matrix(job->cx, size, reader->turned, (ptrdiff_t) lines, matrix->data,
						 (ptrdiff_t) matrix->stride, length, lines));
	*matrix = (BlasMatrix){reader->turned, lines, !factor->transposed};
	return true;
}

typedef struct Tiling
{
	TileReader a;
	TileReader b;
	/* NULL if the result's dtype is the one computed in. */
	void *out;
	size_t depth;
} Tiling;

static bool
multiply_tile(const ProductJob *job, const Tile *tile, const Tiling *tiling)
{
	const Product *product = &job->product;
	void *out = tiling->out != NULL ? tiling->out : tile_result_address(job, tile);
	size_t out_stride = tiling->out != NULL ? tile->columns : product->n;

	for (size_t done = 0; done < product->k; done += tiling->depth)
	{
		size_t depth = LESSER(tiling->depth, product->k - done);
		BlasMatrix a;
		BlasMatrix b;

		TRY(context_continue(job->cx));
		TRY(read_tile(job, &tiling->a, &(Tile){tile->batch, tile->row, done, tile->rows, depth},
					  &a));
		TRY(read_tile(job, &tiling->b,
					  &(Tile){tile->batch, done, tile->column, depth, tile->columns}, &b));
		if (product->m * product->n <= SMALL_PRODUCT / product->k && !a.transposed)
			job->cx->host->kernels->products->chain[product->computed](
				&(ProductBlock){tile->rows, tile->columns, depth, a.data, a.stride, out,
								out_stride},
				&(Weights){b.data, b.transposed, b.stride});
		else
			TRY(blas_gemm(job->cx, product->computed, tile->rows, tile->columns, depth, a, b,
						  done > 0, out, out_stride));
	}
	return tile_finish(job, tile, tiling->out);
}

/* Never leaves a last tile one wide. OpenBLAS would give that to other kernels than the rest. */
static size_t
tile_length(size_t left)
{
	return left == TILE_SIDE + 1 ? TILE_SIDE - 1 : LESSER(left, TILE_SIDE);
}

static bool
multiply_matrices(const ProductJob *job)
{
	const Product *product = &job->product;
	size_t rows = LESSER(product->m, TILE_SIDE);
	size_t columns = LESSER(product->n, TILE_SIDE);
	size_t size = dtype_size(product->computed);
	size_t deepest =
		GREATER(TILE_SIDE * sizeof(f32) / size, THIN_TILE_ELEMENTS / GREATER(rows, columns));
	Tiling tiling = {.depth = LESSER(product->k, deepest)};

	TRY(start_reader(job, job->a, &product->a, rows * tiling.depth, &tiling.a));
	TRY(start_reader(job, job->b, &product->b, columns * tiling.depth, &tiling.b));
	TRY(job->result->dtype == product->computed ||
		(tiling.out = context_allocate(job->cx, rows * columns * size)) != NULL);
	for (Tile tile = {0}; tile.batch < product->batches; tile.batch++)
		for (tile.row = 0; tile.row < product->m; tile.row += tile.rows)
			for (tile.column = 0; tile.column < product->n; tile.column += tile.columns)
			{
				tile.rows = tile_length(product->m - tile.row);
				tile.columns = tile_length(product->n - tile.column);
				TRY(multiply_tile(job, &tile, &tiling));
			}
	return true;
}

static bool
multiply_vectors(const ProductJob *job)
{
	const Product *product = &job->product;
	bool on_left = product->m == 1 || job->rows_are_vectors;
	const Factor *vectors = on_left ? &product->a : &product->b;
	const Factor *matrix = on_left ? &product->b : &product->a;
	VectorProduct one = {.computed = product->computed,
						 .rows = on_left ? product->m : 1,
						 .outputs = on_left ? product->n : product->m,
						 .depth = product->k,
						 .vector_dtype = vectors->dtype,
						 .weights = {NULL, matrix->transposed == on_left, matrix->stride},
						 .weights_dtype = matrix->dtype,
						 .out_dtype = job->result->dtype};

	if (matrix->count == one.outputs * one.depth)
		one.cached = (on_left ? job->b : job->a)->cached;
	for (Tile whole = {0, 0, 0, product->m, product->n}; whole.batch < product->batches;
		 whole.batch++)
	{
		one.vectors = tile_address(vectors, &whole);
		one.weights.data = tile_address(matrix, &whole);
		one.out = tile_result_address(job, &whole);
		TRY(context_continue(job->cx) && vector_multiply(job->cx, &one));
		TRY(tile_finish(job, &whole, NULL));
	}
	return true;
}

bool
tiles_multiply(const ProductJob *job)
{
	ASSERT(job->product.computed == DT_f32 || job->product.computed == DT_f64);
	return job->rows_are_vectors || job->product.m == 1 || job->product.n == 1
			   ? multiply_vectors(job)
			   : multiply_matrices(job);
}
