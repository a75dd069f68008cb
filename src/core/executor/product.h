/* Matrix products, with NumPy's rules for vectors and batches. */
#pragma once

#include "core/executor/runner.h"

/* An operand seen along other axes than its own. */
typedef struct View
{
	const Operand *operand;
	Walk walk;
} View;

static inline void
swap_last_two(i32 *axes, int rank)
{
	if (rank >= 2)
	{
		i32 last = axes[rank - 1];

		axes[rank - 1] = axes[rank - 2];
		axes[rank - 2] = last;
	}
}

static inline void
view_transpose(View *view)
{
	swap_last_two(view->walk.lengths, view->walk.rank);
	swap_last_two(view->walk.strides, view->walk.rank);
}

#define MAX_CACHED_WEIGHTS ((size_t) 2 << 20)

/* Weights that stay in the L2 cache are read half as fast again if no load crosses a line. */
static inline bool
worth_aligning(const Operand *operand)
{
	size_t bytes = tensor_bytes(&operand->tensor);

	return bytes >= 16 << 10 && bytes <= MAX_CACHED_WEIGHTS;
}

DType product_dtype(DType a, DType b);
bool product_shape(Context *cx, const Shape *a, const Shape *b, Shape *result);

/*
 * Fills `result`, which has the dtype wanted and the shape from product_shape(). An epilogue, if
 * given, is a bound pass that reads the result; it is run in place on each finished tile.
 */
bool product_run(Context *cx, const View *a, const View *b, const Tensor *result, Runner *epilogue);
