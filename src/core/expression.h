/*
 * The executor. An Expression is a program at one call site. It plans itself for the dtypes and
 * shapes of its inputs, and keeps that plan for as long as they stay the same.
 */
#pragma once

#include "core/operand.h"
#include "core/program.h"
#include "core/stream.h"

typedef struct Stage Stage;

typedef struct Expression
{
	Program program;
	/* One for each node. The caller sets the inputs before each evaluation. */
	Operand *operands;

	void *pool;
	Stage *stages;
	/* What the plan was made for; NULL if there is no plan. */
	const Kernels *kernels;
	/* The nodes to evaluate before the root, in order. */
	int schedule_length;
	i16 schedule[MAX_NODES];
	/* A product that is computed straight into the root's result, or NO_NODE. */
	int product_in_place;
} Expression;

/* The Expression and its plans live in `pool`. */
bool expression_create(Context *cx, void *pool, const Program *program, Expression **expression);
void expression_destroy(const Host *host, Expression *expression);

/* The result is always newly allocated. */
bool expression_evaluate(Context *cx, Expression *expression, Tensor *result);

/*
 * Leaves the last element-wise pass undone, for the stream's reader to run block by block. The
 * stream lasts until the next evaluation, and needs the inputs and what the Context holds.
 */
bool expression_open(Context *cx, Expression *expression, Stream *stream);
