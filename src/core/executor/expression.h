/*
 * The executor. An Expression is a program at one call site. It plans itself for the dtypes and
 * shapes of its inputs, and keeps that plan for as long as they stay the same.
 */
#pragma once

#include "core/executor/plan.h"
#include "core/executor/stream.h"

/* The Expression and its plans live in `pool`. */
bool expression_create(Context *cx, void *pool, const Program *program, Expression **expression);
void expression_destroy(const Host *host, Expression *expression);

/* The result is newly allocated, or lies where an expendable input did. */
bool expression_evaluate(Context *cx, Expression *expression, Tensor *result);

/*
 * Leaves the last element-wise pass undone, for the stream's reader to run block by block. The
 * stream lasts until the next evaluation, and needs the inputs and what the Context holds.
 */
bool expression_open(Context *cx, Expression *expression, Stream *stream);
