/* Matrix products, with NumPy's rules for vectors and stacks of matrices. */
#pragma once

#include "core/pass/runner.h"

/* One side of a product. */
typedef struct Multiplicand
{
	const Operand *operand;
	/* The shape in which to see its data. */
	Shape shape;
	/* Whether its last two axes are to be swapped. */
	bool transpose;
} Multiplicand;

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

/*
 * Fills `result`, whose dtype and shape are set. If `a` is batched, its rows are vectors. An
 * epilogue, if given, is a bound pass that reads the result; it is run in place on each finished
 * tile.
 */
bool product_run(Context *cx, const Multiplicand *a, const Multiplicand *b, const Tensor *result,
				 Runner *epilogue);
