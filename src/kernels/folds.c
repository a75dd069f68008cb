/* Loops that fold the rows or the columns of a block into totals, and rescale rows by them. */
#include "kernels/folds.h"

#include "kernels/cache_line.h"
#include "kernels/wide.h"
#include "scalar/split_integer.h"

/* Going down columns, a total takes in this many rows each time that it is loaded. */
#define ROWS_AT_ONCE 4

SCALAR f64
given_at(Fold fold, const f64 *given, size_t index)
{
	return fold == FOLD_FIND || fold == FOLD_DEVIATIONS ? given[index] : 0;
}

#define BEATS(fold, x, best) (((fold) == FOLD_MIN ? (x) < (best) : (x) > (best)) | ((x) != (x)))

SCALAR f64
fold_one(Fold fold, f64 total, f64 x, f64 given, f64 position)
{
	switch (fold)
	{
		case FOLD_SUM:
			return total + x;
		case FOLD_PRODUCT:
			return total * x;
		case FOLD_MIN:
		case FOLD_MAX:
			return BEATS(fold, x, total) ? x : total;
		case FOLD_FIND:
			return (((x == given) | ((x != x) & (given != given))) & (position < total)) ? position
																						 : total;
		case FOLD_NONZERO:
			return total + (x != 0 ? 1.0 : 0.0);
		case FOLD_PRESENT:
			return total + (x == x ? 1.0 : 0.0);
		default:
			return total + (x - given) * (x - given);
	}
}

#define T f32
#define SIGNED i32
#include "kernels/fold_loops.h"
#define T f64
#define SIGNED i64
#include "kernels/fold_loops.h"

SCALAR f64
rounded_u64(u64 x)
{
#ifdef __AVX512DQ__
	return (f64) x;
#else
	return split_integer(x, false).high;
#endif
}

#define T i64
#include "kernels/fold_loops_integer.h"
#define T u64
#include "kernels/fold_loops_integer.h"

static void
blank_nan(f64 *out, const f64 *terms, const f64 *original, f64 neutral, size_t count)
{
	INDEPENDENT
	for (size_t i = 0; i < count; i++)
	{
		f64 term = terms[i];

		out[i] = isnan(original[i]) ? neutral : term;
	}
}

/* clang-format off */
#define FOR_FLOAT(X, way, fold) X(way, fold, f32) X(way, fold, f64)
#define FOR_INTEGER(X, way, fold) X(way, fold, i64) X(way, fold, u64)
#define FOR_WIDE(X, way, fold) FOR_FLOAT(X, way, fold) FOR_INTEGER(X, way, fold)
#define FOR_KERNELS(X, way) \
	FOR_WIDE(X, way, SUM) FOR_WIDE(X, way, PRODUCT) FOR_WIDE(X, way, MIN) FOR_WIDE(X, way, MAX) \
	FOR_WIDE(X, way, FIND) FOR_FLOAT(X, way, SQUARES) FOR_WIDE(X, way, DEVIATIONS) \
	FOR_FLOAT(X, way, NONZERO) FOR_FLOAT(X, way, PRESENT) FOR_INTEGER(X, way, UPPER_HALVES)
/* clang-format on */

#define KERNEL(way, fold, T)                                             \
	static void way##_##fold##_##T(void *totals, const FoldBlock *block) \
	{                                                                    \
		way##_##T(FOLD_##fold, totals, *block);                          \
	}
FOR_KERNELS(KERNEL, across)
FOR_KERNELS(KERNEL, down)

#define ENTRY(way, fold, T) [FOLD_##fold][DT_##T] = way##_##fold##_##T,
const FoldKernels AT_LEVEL(folds) = {
	.across = {FOR_KERNELS(ENTRY, across)},
	.down = {FOR_KERNELS(ENTRY, down)},
	.rescale = {[DT_f32] = rescale_f32, [DT_f64] = rescale_f64},
	.blank_nan = blank_nan,
};
