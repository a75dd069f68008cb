/* Going over the rows of a fit, and multiplying their blocks on the CPU or the GPU. */
#include "core/fit/blocks.h"

#include "core/base/blas.h"
#include "core/fit/cholesky.h"
#include "core/offload/gpu.h"
#include "core/product/product.h"
#include "kernels/distances.h"

#include <cblas.h>

/* On the CPU a block stays in the L2 cache, unless its rows would be too few for a product. */
#define CPU_ELEMENTS ((size_t) 1 << 14)
#define PRODUCT_ROWS ((size_t) 96)
/* No block is larger than these, unless it has the fewest rows. */
#define MOST_ELEMENTS ((size_t) 1 << 17)
#define MOST_SCORES ((size_t) 1 << 17)
#define FEWEST_ROWS ((size_t) 4)
/*
 * Up to here OpenBLAS spends as long on copying a block and clearing the scores as on multiplying.
 */
#define FEW_OUTPUTS 64
/* Blocks that took turns on a full device would all be sent on every pass. */
#define RESIDENT_SHARE 0.7
/* The origin is the median of this many rows, which one outlier cannot move. */
#define ORIGIN_ROWS 7

static size_t
rows_per_block(const Blocks *blocks, size_t outputs)
{
	size_t rows = LESSER(MOST_ELEMENTS / blocks->stride, MOST_SCORES / outputs);

	if (blocks->cx->host->gpu == NULL)
		rows = LESSER(rows, GREATER(CPU_ELEMENTS / blocks->stride, PRODUCT_ROWS));
	return LESSER(GREATER(rows, FEWEST_ROWS), blocks->rows->count);
}

static bool
choose_origin(Blocks *blocks)
{
	Context *cx = blocks->cx;
	const TrainingRows *rows = blocks->rows;
	size_t count = LESSER(ORIGIN_ROWS, rows->count);
	f64 *chosen = NULL;

	TRY(ALLOCATE(cx, chosen, count * rows->width));
	for (size_t i = 0; i < count; i++)
	{
		const void *row =
			rows->read(cx, rows, (2 * i + 1) * rows->count / (2 * count), 1, blocks->buffer);

		TRY(row != NULL);
		kernels_cast(cx->host->kernels, chosen + i * rows->width, DT_f64, row, rows->dtype,
					 rows->width);
	}
	for (size_t column = 0; column < rows->width; column++)
	{
		f64 sorted[ORIGIN_ROWS] = {0};

		TRY(context_continue_at(cx, column));
		for (size_t i = 0; i < count; i++)
		{
			f64 value = chosen[i * rows->width + column];
			size_t at = i;

			for (; at > 0 && sorted[at - 1] > value; at--)
				sorted[at] = sorted[at - 1];
			sorted[at] = value;
		}
		blocks->scale[column] = 1;
		blocks->origin[column] = sorted[count / 2];
	}
	context_drop(cx, chosen);
	return true;
}

bool
blocks_start(Context *cx, const TrainingRows *rows, DType dtype, size_t outputs, Blocks *blocks)
{
	size_t unit = BLOCK_ROW_BYTES / dtype_size(dtype);
	size_t stride = (rows->width + unit - 1) / unit * unit;
	char *vectors = NULL;
	char *values = NULL;

	ASSERT(rows->count > 0 && rows->width > 0 && dtype_size(dtype) >= dtype_size(rows->dtype));
	*blocks = (Blocks){.cx = cx, .rows = rows, .dtype = dtype, .stride = stride};
	blocks->block_rows = rows_per_block(blocks, outputs);
	blocks->count = (rows->count + blocks->block_rows - 1) / blocks->block_rows;
	TRY(ALLOCATE_ZEROS(cx, blocks->scale, stride) && ALLOCATE_ZEROS(cx, blocks->origin, stride));
	TRY(ALLOCATE(cx, vectors, 2 * stride * dtype_size(dtype)));
	TRY(ALLOCATE_ZEROS(cx, values, blocks->block_rows * stride * dtype_size(dtype)));
	blocks->values = values;
	blocks->centering =
		(Centering){vectors, block_row(blocks, vectors, 1), rows->width, rows->width, stride};
	blocks->buffer =
		context_allocate(cx, blocks->block_rows * rows->width * dtype_size(rows->dtype));
	return blocks->buffer != NULL && choose_origin(blocks);
}

bool
blocks_fix_centering(Blocks *blocks)
{
	static u64 next_identity = GPU_ROW_BLOCK_BIT;
	const Host *host = blocks->cx->host;
	size_t bytes = blocks->block_rows * blocks->stride * dtype_size(blocks->dtype);

	kernels_cast(host->kernels, (void *) blocks->centering.scale, blocks->dtype, blocks->scale,
				 DT_f64, blocks->stride);
	kernels_cast(host->kernels, (void *) blocks->centering.origin, blocks->dtype, blocks->origin,
				 DT_f64, blocks->stride);
	blocks->loaded = SIZE_MAX;
	if (host->gpu != NULL)
		blocks->resident_count =
			LESSER((size_t) ((f64) host->gpu->budget * RESIDENT_SHARE) / bytes, GPU_ROW_BLOCKS);
	blocks->first_identity = next_identity;
	next_identity += blocks->resident_count;
	return context_continue(blocks->cx);
}

bool
blocks_load(Blocks *blocks, size_t index)
{
	const TrainingRows *rows = blocks->rows;
	size_t first = index * blocks->block_rows;
	size_t count = LESSER(blocks->block_rows, rows->count - first);

	ASSERT(index < blocks->count);
	TRY(context_continue(blocks->cx));
	if (index == blocks->loaded)
		return true;

	const void *stored = rows->read(blocks->cx, rows, first, count, blocks->buffer);

	TRY(stored != NULL);
	fitting_kernels(blocks->cx)
		->center[rows->dtype][blocks->dtype](&blocks->centering, blocks->values, stored, count);
	blocks->block = (RowBlock){count, blocks->values, stored,
							   index < blocks->resident_count ? blocks->first_identity + index : 0};
	blocks->loaded = index;
	return true;
}

/* left · block or left · blockᵀ, on the GPU if that pays. */
static bool
offload_with_block(const Blocks *blocks, const RowBlock *block, bool transpose, Tensor left,
				   Tensor result)
{
	CachedOperand resident = {.identity = block->identity};
	Operand a = {.kind = OPERAND_TENSOR, .tensor = left};
	Operand b = {.kind = OPERAND_TENSOR,
				 .tensor = matrix_of(blocks->dtype, block->rows, blocks->stride, block->values),
				 .cached = &resident};

	return product_run(blocks->cx, &(Multiplicand){&a, left.shape, false},
					   &(Multiplicand){&b, b.tensor.shape, transpose}, &result, NULL);
}

/* out = block · vector, or out += vector · block. A matrix product would copy the block first. */
static bool
multiply_vector(const Blocks *blocks, const RowBlock *block, bool adds_rows, const f64 *vector,
				f64 *out)
{
	static __typeof__(cblas_dgemv) *gemv;

	TRY(gemv != NULL || blas_symbol(blocks->cx, "cblas_dgemv", (void **) &gemv));
	if (!adds_rows)
		memset(out, 0, block->rows * sizeof(f64));
	gemv(CblasRowMajor, adds_rows ? CblasTrans : CblasNoTrans, (int) block->rows,
		 (int) blocks->stride, 1, block->values, (int) blocks->stride, vector, 1, 1, out, 1);
	return true;
}

bool
block_score(const Blocks *blocks, const RowBlock *block, const void *matrix, size_t outputs,
			void *scores)
{
	const Kernels *kernels = blocks->cx->host->kernels;

	if (block->identity != 0)
		return offload_with_block(blocks, block, true,
								  matrix_of(blocks->dtype, outputs, blocks->stride, matrix),
								  matrix_of(blocks->dtype, outputs, block->rows, scores));
	if (outputs == 1 && blocks->dtype == DT_f64)
		return multiply_vector(blocks, block, false, matrix, scores);
	if (outputs <= FEW_OUTPUTS && kernels->distances->screening->has_fast_product)
	{
		kernels->products->chain[blocks->dtype](
			&(ProductBlock){outputs, block->rows, blocks->stride, matrix, blocks->stride, scores,
							block->rows},
			&(Weights){block->values, true, blocks->stride});
		return true;
	}
	return blas_gemm(blocks->cx, blocks->dtype, outputs, block->rows, blocks->stride,
					 (BlasMatrix){matrix, blocks->stride, false},
					 (BlasMatrix){block->values, blocks->stride, true}, false, scores, block->rows);
}

bool
block_weigh(const Blocks *blocks, const RowBlock *block, const f64 *factors, size_t outputs,
			f64 *sums)
{
	Context *cx = blocks->cx;
	f64 *own = NULL;

	ASSERT(blocks->dtype == DT_f64);
	if (block->identity == 0)
		return outputs == 1 ? multiply_vector(blocks, block, true, factors, sums)
							: blas_gemm(cx, DT_f64, outputs, blocks->stride, block->rows,
										(BlasMatrix){factors, block->rows, false},
										(BlasMatrix){block->values, blocks->stride, false}, true,
										sums, blocks->stride);
	TRY(ALLOCATE(cx, own, outputs * blocks->stride));
	TRY(offload_with_block(blocks, block, false, matrix_of(DT_f64, outputs, block->rows, factors),
						   matrix_of(DT_f64, outputs, blocks->stride, own)));
	add_multiple(cx, sums, own, 1, outputs * blocks->stride);
	context_drop(cx, own);
	return true;
}
