/*
 * Going over the rows of a fit many times, a block at a time.
 *
 * A block holds rows that are centered and scaled, and padded with zeros. Which rows share a block
 * depends only on the sizes of the problem, and not on where the caller keeps them.
 */
#pragma once

#include "core/base/operand.h"
#include "core/ops/model/samples.h"

/* The rows as the caller keeps them. */
typedef struct TrainingRows
{
	size_t count;
	size_t width;
	/* float32 or float64. */
	DType dtype;
	/* No element has a greater magnitude. */
	f64 largest;
	/* Gives some rows where they lie, or else copies them to `buffer`. NULL after an error. */
	const void *(*read)(Context *cx, const struct TrainingRows *rows, size_t first, size_t count,
						void *buffer);
	/* Hears of each iteration. It may be NULL. */
	void (*report)(const char *function, int iteration, const char *measure, f64 value);
} TrainingRows;

typedef struct RowBlock
{
	size_t rows;
	const void *values;
	/* The same rows as the caller keeps them. */
	const void *stored;
	/* Not 0 if the block is to stay on the GPU. */
	u64 identity;
} RowBlock;

typedef struct Blocks
{
	Context *cx;
	const TrainingRows *rows;
	DType dtype;
	size_t stride;
	size_t block_rows;
	size_t count;
	/* Of `stride` elements each. A block holds stored * scale - origin. */
	f64 *scale;
	f64 *origin;

	Centering centering;
	void *buffer;
	void *values;
	/* The last block to be loaded, and its number. */
	RowBlock block;
	size_t loaded;
	/* The first so many blocks fit the GPU, and have identities from this one up. */
	size_t resident_count;
	u64 first_identity;
} Blocks;

/*
 * `outputs` is how many scores each row will get. The scale starts as 1 and the origin as a typical
 * row. The caller may change both, and must then call blocks_fix_centering().
 */
bool blocks_start(Context *cx, const TrainingRows *rows, DType dtype, size_t outputs,
				  Blocks *blocks);
bool blocks_fix_centering(Blocks *blocks);

/* Sets `blocks->block`, which lasts until the next call. */
bool blocks_load(Blocks *blocks, size_t index);

/* scores[output][row] = matrix[output] · block[row], all in the blocks' dtype. */
bool block_score(const Blocks *blocks, const RowBlock *block, const void *matrix, size_t outputs,
				 void *scores);
/* sums[output] += factors[output][row] * block[row] over the rows, for blocks of float64. */
bool block_weigh(const Blocks *blocks, const RowBlock *block, const f64 *factors, size_t outputs,
				 f64 *sums);

static inline const void *
block_row(const Blocks *blocks, const void *values, size_t row)
{
	return (const char *) values + row * blocks->stride * dtype_size(blocks->dtype);
}

/* As ALLOCATE(), for zeros. */
#define ALLOCATE_ZEROS(cx, pointer, count) \
	(ALLOCATE(cx, pointer, count) &&       \
	 context_clear(cx, pointer, (size_t) (count) * sizeof(*(pointer))))
