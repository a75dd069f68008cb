/*
 * A lower bound on a row's distance from a query, from the row's code alone.
 *
 * A bound is on the distance's key, and is strictly below it. It is -infinity if the code says
 * nothing, infinity if the distance is NaN, and NaN for an empty slot.
 */
#pragma once

#include "core/base/tensor.h"
#include "core/search/codes.h"

/* An inner product must already be negated. */
static inline f64
distance_key(Metric metric, f64 distance)
{
	return metric == METRIC_L2 ? distance * distance : distance;
}

typedef struct CodeQuery
{
	CodeShape shape;
	const CodeKernels *kernels;
	CodeProduct product;
	/* False for a query of another shape or with no usable norm, whose bounds all say nothing. */
	bool has_bounds;
	f64 *direction;
	f32 *residual;
	/* These two follow the centering. */
	i8 *codes;
	BoundTerms terms;
} CodeQuery;

/* For the L2, cosine or inner product. It is one block in `pool`, which the caller releases. */
bool code_query_create(Context *cx, void *pool, size_t length, Metric metric, const Tensor *query,
					   CodeQuery **made);

/* Prepares for rows that were coded with this centering. */
bool code_query_center(Context *cx, CodeQuery *query, const f32 *centering);

/*
 * Adds one half of one slice of `count` rows to their products, which start as zeros. It prefetches
 * as many bytes at `upcoming`.
 */
static inline void
code_query_multiply(const CodeQuery *query, i32 *products, const u8 *rows, size_t count,
					size_t slice, bool is_high, const u8 *upcoming)
{
	size_t bytes = query->shape.slice_bytes;

	query->product(products, is_high ? 16 : 1, rows, count, bytes, query->codes + 2 * slice * bytes,
				   upcoming);
}

/* From the products of the high halves or, with `is_fine`, of both. */
static inline BoundedRows
code_query_bound(const CodeQuery *query, f32 *bounds, const i32 *products, const RowSummaries *rows,
				 bool is_fine, size_t first, size_t end)
{
	ASSERT(query->has_bounds);
	return query->kernels->bound_rows(bounds, products, rows, is_fine, &query->terms, first, end);
}
