/* Multiplying tensors whose axes have labels, and summing over some of those labels. */
#pragma once

#include "core/ops/linalg/equation.h"

/* A tensor as an einsum sees it. It has no axis of length 1, and no label twice. */
typedef struct Term
{
	const void *data;
	DType dtype;
	Labels labels;
	/* For each label, how many elements apart its entries lie. */
	i32 strides[MAX_RANK];
	/* In a batch, how many elements apart the rows' values lie; 0 if they all share one. */
	size_t row_stride;
	/* If the data repeats from call to call, where to keep its conversions; else NULL. */
	CachedOperand *cached;
	/* The allocation that holds the data, if a contraction made it; else NULL. */
	const void *block;
} Term;

/* What the contractions of one call share. */
typedef struct Contractor
{
	Context *cx;
	/* The length of each label. None is 0. */
	const i32 *lengths;
	/* The dtype of intermediate results: float32, float64 or int64. */
	DType dtype;
	/* The number of rows in a batch; otherwise 1. */
	size_t rows;
	/* The result, which is allocated, and the labels of its axes other than those of length 1. */
	const Tensor *result;
	Labels output;
} Contractor;

/* Replaces `a` with its product with `b`, summed over the labels that are not kept. */
bool contract_pair(const Contractor *contractor, Term *a, const Term *b, LabelSet kept);
/* The same into the result, for the last terms. `b` is NULL if there is only one. */
bool contract_into_result(const Contractor *contractor, const Term *a, const Term *b);
