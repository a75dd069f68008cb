/*
 * The executor. An Expression is a graph at one call site. It plans itself for the dtypes and
 * shapes of its inputs, and keeps that plan for as long as they stay the same.
 */
#pragma once

#include "core/executor/plan.h"

/* The Expression and its plans live in `pool`. It does not need `graph` afterwards. */
bool expression_create(Context *cx, void *pool, const Graph *graph, Expression **expression);
void expression_destroy(const Host *host, Expression *expression);

/*
 * Sets expression_result(). Its data is newly allocated, or lies where an input did that may be
 * overwritten. A number lies in the Expression, until the next evaluation.
 */
bool expression_run(Context *cx, Expression *expression);

/* For a graph of one call that has several results: gives them all. */
bool expression_run_all(Context *cx, Expression *expression, Tensor *results);

/* Plans for the present inputs without reading their data. It sets `can_batch` and `row_bytes`. */
bool expression_plan(Context *cx, Expression *expression);

/*
 * Evaluates `rows` rows at once, giving each the bits that it would get alone. The result has the
 * rows as a leading axis, unless expression_result() says that they all share one value.
 *
 * It fails if any row would, and for some rare values. Its error says nothing about a row, so the
 * caller must then evaluate the rows one by one.
 */
bool expression_evaluate_batch(Context *cx, Expression *expression, size_t rows, Tensor *result);

/* The dtype and shape of one row's result, once there is a plan. */
static inline const Operand *
expression_result(const Expression *expression)
{
	return &expression->operands[expression->graph.root];
}

static inline bool
expression_evaluate(Context *cx, Expression *expression, Tensor *result)
{
	TRY(expression_run(cx, expression));
	*result = expression_result(expression)->tensor;
	return true;
}
