/* The covariance matrix of rows that arrive one at a time. */
#pragma once

#include "core/aggregate/row_shape.h"

/* The mean and scatter matrix of some rows. It has no pointers, so it can go to another process. */
typedef struct Scatter
{
	i64 rows;
	i32 width;
	DTypeSet dtypes;
	/* Whether any exponent is above 0. */
	bool is_scaled;
	/*
	 * Each column's exponent. Then, of the values divided by 2^exponent: the first row; the mean
	 * less that; the upper triangle of the deviations' products.
	 */
	f64 values[];
} Scatter;

/* Starts as zeros but for `pool`, which is where the rest is allocated. */
typedef struct Covariance
{
	void *pool;
	Scatter *scatter;
	/* Rows that the scatter does not count yet, and room for one more than `capacity`. */
	f64 *block;
	size_t pending;
	size_t capacity;
} Covariance;

size_t scatter_size(const Scatter *scatter);

bool covariance_add(Context *cx, Covariance *state, const Tensor *row);
/* Brings `state->scatter` up to date. */
bool covariance_flush(Context *cx, Covariance *state);
bool covariance_combine(Context *cx, Covariance *state, const Scatter *other);
/* For a scatter of two rows or more. */
bool covariance_matrix(Context *cx, const Scatter *scatter, Tensor *result);
