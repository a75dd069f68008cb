/*
 * The loops of the fast Fourier transform, for float32 and float64.
 *
 * A transform sees its data as a matrix, and takes two steps. The first transforms each column,
 * multiplies by twiddle factors and transposes. The second transforms each column of that. Both
 * work on a strip of columns at a time, with one column in each lane of a vector. Lanes never mix,
 * so the width of a vector does not affect the bits.
 */
#pragma once

#include "kernels/kernels.h"

/* A column's length may have no larger prime factor. */
#define MAX_RADIX 13
#define MAX_FOURIER_PASSES 32
/* The two steps read and write whole vectors, and so up to this many bytes past their data. */
#define FOURIER_SLACK 64

/* Complex numbers, as an array of real parts and one of imaginary parts. */
typedef struct ComplexArray
{
	void *re;
	void *im;
} ComplexArray;

typedef struct ColumnPlan
{
	size_t length;
	/* Each is 4 or a prime, and their product is the length. */
	u8 radices[MAX_FOURIER_PASSES];
	int pass_count;
	/* exp(-2 pi i k / length) for each k. */
	ComplexArray roots;
} ColumnPlan;

/* A strip is stored row by row. Each row is a vector of real parts and then one of imaginary. */
typedef struct FourierSteps
{
	/* The data has `first.length` rows and `second.length` columns. */
	ColumnPlan first;
	ColumnPlan second;
	/* exp(-2 pi i row column / size), in strips. */
	void *twiddles;
	/* The first step's result, in strips whose rows are rounded up to a multiple of the lanes. */
	void *middle;
	/* Room for two strips of the longer columns. */
	void *work;
} FourierSteps;

/* Works on the strips in [begin, end). The second step must be given its last strips first. */
typedef void (*FourierStep)(const FourierSteps *steps, ComplexArray data, size_t begin, size_t end);

typedef struct ComplexJob
{
	ComplexArray out;
	ComplexArray a;
	ComplexArray b;
	size_t length;
	f64 divisor;
} ComplexJob;

/* Computes the elements in [begin, end). */
typedef void (*ComplexLoop)(const ComplexJob *job, size_t begin, size_t end);

typedef struct FourierLoops
{
	size_t lanes;
	FourierStep first_step;
	FourierStep second_step;

	/* out = a * b, where `out` may be `a`. */
	ComplexLoop multiply;
	/* out.re = a.re / divisor, where `out` may be `a`. */
	ComplexLoop divide;
	/* out.re = |a|^2 */
	ComplexLoop power;
	/* Takes each two adjacent reals of a.re as one complex number. */
	ComplexLoop split_pairs;
	/* Writes the conjugate of a / divisor to out.re, as two adjacent reals. */
	ComplexLoop join_conjugate_pairs;
	/*
	 * From the transform `a` of a real signal's pairs to the signal's own transform, given the
	 * roots of unity `b` of twice the length. It reads a[length], which must repeat a[0].
	 */
	ComplexLoop untangle;
} FourierLoops;

typedef struct FourierKernels
{
	const FourierLoops *of[DTYPE_COUNT];
} FourierKernels;
