/*
 * Ruling rows out of a search by a float32 product with the queries.
 *
 * Rows and queries become points. A row is certainly farther from a query than some distance if
 *
 *	the product of their points < the row's term * bound.weight + bound.offset
 *
 * A point that the product cannot be trusted with has a term of NaN, for which that is never true.
 */
#pragma once

#include "core/base/tensor.h"
#include "core/ops/distance/measure.h"

typedef struct Screen
{
	Metric metric;
	size_t length;
	/* One block, which `center` owns. */
	f64 *center;
	f64 *query_terms;
	f32 *query_points;
} Screen;

typedef struct Bound
{
	f32 weight;
	f32 offset;
} Bound;

bool screen_suits(Metric metric, size_t length);

/* For a matrix of queries. After a failure, the caller still releases `center`. */
bool screen_start(Context *cx, void *pool, Metric metric, const Tensor *queries, Screen *screen);

/* Fills `center`. With that, its metric and its length, a screen can make points and bounds. */
bool screen_choose_center(Context *cx, const Tensor *queries, Screen *screen);

/* Sets the points and the terms of `count` rows. */
bool screen_rows(Context *cx, const Screen *screen, Vector rows, size_t count, f32 *points,
				 f32 *terms);

/* products[query][row], for `query_count` queries from `first` on. It may use the GPU. */
bool screen_multiply(Context *cx, const Screen *screen, size_t first, size_t query_count,
					 const f32 *row_points, size_t row_count, f32 *products);

/* A row that this rules out would measure strictly more than `distance` from the term's query. */
Bound screen_bound_of_term(const Screen *screen, f64 term, f64 distance);

static inline Bound
screen_bound(const Screen *screen, size_t query, f64 distance)
{
	return screen_bound_of_term(screen, screen->query_terms[query], distance);
}
