/*
 * Loops for making and searching the index's codes; core/search/bounds.c says what they mean.
 *
 * These may round differently at each level. The bounds allow for that.
 */
#pragma once

#include "kernels/distances.h"

/* Every count of elements here is a multiple of this, and every count of bytes of half of it. */
#define CODE_UNIT 64

/*
 * An 8-bit code stands for itself less the first. Its high half alone stands for 16 times itself
 * less the second.
 */
#define FINE_MIDDLE 127.5F
#define COARSE_MIDDLE 120.0F

/* Sums of squares. The sizes are of the values that the codes stand for, in steps. */
typedef struct CodingSums
{
	f32 coarse_error;
	f32 fine_error;
	f32 coarse_size;
	f32 fine_size;
} CodingSums;

/* Values of a row's norm that say more than its length. */
#define NORM_OF_EMPTY_SLOT (-1.0)
#define NORM_WITHOUT_CODE ((f64) INFINITY)
#define NORM_WITH_NAN ((f64) NAN)

/* What is kept of some rows beside their codes: an array for each number. */
typedef struct RowSummaries
{
	f64 *norms;
	f32 *alongs;
	f32 *steps;
	/* These are rounded up. */
	bf16 *sizes;
	bf16 *coarse_errors;
	bf16 *fine_errors;
} RowSummaries;

/* What a bound takes from the query. */
typedef struct BoundTerms
{
	Metric metric;
	f64 norm;
	f64 slack;
	f64 base;
	f64 along_weight;
	f64 step_weight;
	f64 error_weight;
	f64 size_weight;
	f64 code_sum;
} BoundTerms;

/* Rows are bounded up to this many at a time, so their arrays need so much room past the last. */
#define BOUND_LANES 8

/* The least bound of some slots, and how many of them have rows. */
typedef struct BoundedRows
{
	f32 least;
	u32 count;
} BoundedRows;

/*
 * For `count` rows of `bytes` each: adds `weight` times the row's product with the query to `sums`.
 * Byte i of a row holds element i in its low half, and element `bytes` + i in its high half. It
 * prefetches as many bytes at `upcoming` as it reads.
 */
typedef void (*CodeProduct)(i32 *sums, i32 weight, const u8 *rows, size_t count, size_t bytes,
							const i8 *query, const u8 *upcoming);

typedef struct CodeKernels
{
	/* The largest magnitude of a[i] * b[i]. */
	f32 (*largest_product)(const f32 *a, const f32 *b, size_t count);
	/* Codes `in`, in units of `step` times each element's scale. `inverses` are of those scales. */
	CodingSums (*code_row)(u8 *out, const f32 *in, const f32 *scales, const f32 *inverses, f32 step,
						   size_t count);
	/* Parts 2 * `bytes` codes into rows of their high halves and of their low ones. */
	void (*split_codes)(u8 *high, u8 *low, const u8 *codes, size_t bytes);
	/* Rounds in[i] * scales[i] * factor, and returns the sum of the squared errors. */
	f32 (*code_query)(i8 *out, const f32 *in, const f32 *scales, f32 factor, size_t count,
					  i32 *sum);
	/* The quickest that this processor has. */
	CodeProduct (*product)(void);
	/* Bounds slots `first` to `end`, from their products with the query. An empty one gets NaN. */
	BoundedRows (*bound_rows)(f32 *out, const i32 *products, const RowSummaries *rows, bool is_fine,
							  const BoundTerms *terms, size_t first, size_t end);
} CodeKernels;
