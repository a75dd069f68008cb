/* An exact search for the nearest rows to several queries, over rows that arrive one by one. */
#pragma once

#include "core/search/neighbor_lists.h"
#include "core/ops/distance/screen.h"

/* It starts as zeros, but for the pool and the question of `lists`. */
typedef struct Search
{
	NeighborLists lists;

	/* Set by search_set_queries(). The caller keeps their data for as long as the search lasts. */
	Tensor queries;
	f64 *query_squares;
	/* Its `center` is NULL until a block has been worth screening. */
	Screen screen;

	/* The rows that wait to be measured, all of one dtype. `ids` owns the block. */
	DType dtype;
	size_t waiting;
	size_t capacity;
	i64 *ids;
	void *rows;
} Search;

/* They must be those of the question. Only adding rows needs them. */
bool search_set_queries(Context *cx, Search *search, const Tensor *queries);
bool search_add(Context *cx, Search *search, const Tensor *row, i64 id);
/* Measures the rows that wait, so that `lists` is up to date. */
bool search_flush(Context *cx, Search *search);

/* For a caller whose pool does not free everything at once. */
void search_release(const Host *host, Search *search);
