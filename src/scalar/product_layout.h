/* A batch of matrix products as BLAS sees it, on the CPU or the GPU: out[m,n] = a[m,k] · b[k,n]. */
#pragma once

#include "scalar/pass.h"

typedef struct Factor
{
	const void *data;
	DType dtype;
	size_t count;
	/* If not 0, the same identity always comes with the same data. */
	u64 identity;
	/* Each matrix is stored as lines `stride` apart: its rows, or its columns if `transposed`. */
	bool transposed;
	size_t stride;
	/* Where each matrix of the batch starts; on the fewest axes if there is more than one. */
	Walk batch;
} Factor;

typedef struct Product
{
	Factor a;
	Factor b;
	size_t batches;
	size_t m;
	size_t n;
	size_t k;
	/* float32 or float64; int64 for integers too large for either to be exact. */
	DType computed;
} Product;

/* Part of one matrix of a batch. */
typedef struct Tile
{
	size_t batch;
	size_t row;
	size_t column;
	size_t rows;
	size_t columns;
} Tile;

/* Where a tile starts among its factor's elements. */
SCALAR size_t
tile_offset(const Factor *factor, const Tile *tile)
{
	size_t offset = factor->transposed ? tile->column * factor->stride + tile->row
									   : tile->row * factor->stride + tile->column;

	return tile->batch > 0 ? offset + (size_t) walk_offset(&factor->batch, tile->batch) : offset;
}
