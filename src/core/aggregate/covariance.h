/* The covariance and correlation matrices of rows that arrive one at a time. */
#pragma once

#include "core/aggregate/row_shape.h"
#include "core/aggregate/state_io.h"

#define COVARIANCE_VERSION 1

/*
 * The state of at least one row. Like an Accumulator, it is one flat value without padding, which
 * can be updated in place, stored, and sent to another process or server.
 */
typedef struct Covariance
{
	u32 size_word; /* the caller's, as in a tensor */
	u8 version;
	/* 1 if any exponent may differ from 0; else 0. */
	u8 is_scaled;
	DTypeSet dtypes;
	/* Not counting those in the block. */
	i64 rows;
	i32 width;
	/* The rows in the block, and how many it can take. Both are 0 in a compact state. */
	u16 pending;
	u16 capacity;
	/*
	 * Each column's exponent. Then, of the values divided by 2^exponent: the first row; the mean
	 * less that; the upper triangle of the deviations' products, in a square; and the block. The
	 * block has room for one row more than its capacity, unless that is 0.
	 */
	f64 values[];
} Covariance;

_Static_assert(sizeof(Covariance) == 24, "the stored form must not change");

size_t covariance_size(const Covariance *state);

/*
 * Changes `*given` in place, or points it at a new state that the Context holds. NULL is the state
 * of no rows. After a failure of this or the next two, the state is of no use.
 */
bool covariance_add(Context *cx, Covariance **given, const Tensor *row);
/* The same for the row with `last` after its elements, unless that is NULL. */
bool covariance_add_extended(Context *cx, Covariance **given, const Tensor *row, const f64 *last);
bool covariance_combine(Context *cx, Covariance *state, const Covariance *other);

/* Empties the block into the totals. This changes how the state is kept, and not what it says. */
bool covariance_flush(Context *cx, Covariance *state);
/* A copy without a block, which the Context holds. */
bool covariance_compact(Context *cx, const Covariance *state, Covariance **compact);

/* For a flushed state of two rows or more. */
bool covariance_matrix(Context *cx, const Covariance *state, Tensor *result);
bool correlation_matrix(Context *cx, const Covariance *state, Tensor *result);

/* What a flushed state says, in float64. The Context holds the arrays. */
typedef struct Scatter
{
	i64 rows;
	size_t width;
	f64 *mean;
	/* The sums of the deviations' products, in a whole square. */
	f64 *products;
} Scatter;

/* Fails unless every number is finite. */
bool covariance_scatter(Context *cx, const Covariance *state, Scatter *scatter);

/* A StateCheck. */
bool covariance_check(Context *cx, const void *value, size_t size, Status status);
