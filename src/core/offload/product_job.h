/* A matrix product that either the CPU or the GPU may compute. */
#pragma once

#include "core/pass/runner.h"
#include "scalar/product_layout.h"

typedef struct ProductJob
{
	Context *cx;
	Product product;
	const Tensor *result;
	Runner *epilogue;
	/* Where the two factors come from. */
	const Operand *a;
	const Operand *b;
	/* Each row of `a` is a vector of its own, and must get the bits that it would get alone. */
	bool rows_are_vectors;
	const struct ProductMethods *methods;
} ProductJob;

/* The CPU's share of a product; see product/tiles.h. */
typedef struct ProductMethods
{
	bool (*pack_tile)(const ProductJob *job, const Factor *factor, const Tile *tile, void *out);
	bool (*finish_tile)(const ProductJob *job, const Tile *tile, const void *packed);
	bool (*multiply)(const ProductJob *job);
} ProductMethods;
