/* Eigenvalues and eigenvectors of a covariance matrix, from LAPACK. */
#pragma once

#include "core/base/context.h"

/* The Context holds both. */
typedef struct Spectrum
{
	/* From the greatest down. */
	f64 *values;
	/* One in each row. */
	f64 *vectors;
} Spectrum;

/* Refuses a matrix that is past the host's limit for LAPACK. */
bool spectrum_check_side(Context *cx, const char *function, size_t side);

/* Each value's error is a few roundings of the greatest. The matrix must be finite. */
bool spectrum_of(Context *cx, const f64 *matrix, size_t side, Spectrum *spectrum);

/* Slower, and as accurate as an SVD of the rows: for columns of very different scales. */
bool spectrum_of_graded(Context *cx, const f64 *matrix, size_t side, Spectrum *spectrum);

/* Divides the matrix by its diagonal's square roots on both sides. A spread of 0 counts as 1. */
bool equilibrate(Context *cx, f64 *matrix, size_t side, f64 *spreads);
