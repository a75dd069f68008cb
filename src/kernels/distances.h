/* The sums that distances are made of. */
#pragma once

#include "kernels/screening.h"

/* No sum of this many terms of 8-bit integers overflows an int32. */
#define DISTANCE_BLOCK 2048

#define MAX_WIDENED_BITS 51

/* A stored state of nearest_neighbors holds these codes: only ever append. */
typedef enum Metric
{
	METRIC_INNER,	/* the sum of a * b */
	METRIC_COSINE,	/* the same, and the sum of a * a */
	METRIC_L2,		/* the sum of (a - b) ^ 2 */
	METRIC_L1,		/* the sum of |a - b| */
	METRIC_HAMMING, /* the number of ones in a ^ b, for two uint8 or two bool */
	METRIC_COUNT
} Metric;

typedef struct DistanceSums
{
	f64 terms;
	f64 squares;
} DistanceSums;

/* For at most DISTANCE_BLOCK elements. The sums depend on the values alone, not on their dtypes. */
typedef DistanceSums (*DistanceKernel)(const void *a, const void *b, size_t count);

/* By the dtype of `a`. Floats and 8-bit integers have kernels, and the rest NULL. */
typedef struct DistanceKernels
{
	DistanceKernel with_same[DTYPE_COUNT][METRIC_COUNT];
	DistanceKernel with_f64[DTYPE_COUNT][METRIC_COUNT];
	/*
	 * Converts int64 or uint64 to float64, and returns a number of bits n such that no magnitude is
	 * above 2^n. The results are of no use if n is above MAX_WIDENED_BITS.
	 */
	int (*widen_integers)(f64 *out, const u64 *in, size_t count, bool is_signed);
	/* The Hamming distance from a query to each of `count` rows of at most DISTANCE_BLOCK bytes. */
	void (*hamming_rows)(f64 *out, const u8 *query, const u8 *rows, size_t count, size_t length);
	const ScreeningKernels *screening;
	const struct CodeKernels *codes;
} DistanceKernels;
