/* Logistic regression with an L2 penalty, multinomial past two classes. */
#pragma once

#include "core/fit/blocks.h"
#include "core/ops/model/model.h"

#define MAX_CLASSES 4096

/* Each stored row ends with its class, as a number from 0. The arrays are by that number. */
typedef struct Classes
{
	size_t count;
	/* Its place in the classes' order. */
	const i32 *ranks;
	const i64 *rows;
	/* Each is positive. */
	const f64 *weights;
	/* In that order, as a model holds them. */
	const char *texts;
	size_t text_bytes;
} Classes;

typedef struct LogisticOptions
{
	f64 c;
	f64 tolerance;
	int most_iterations;
} LogisticOptions;

/* There must be at least two classes. */
bool fit_logistic(Context *cx, const TrainingRows *rows, const Classes *classes,
				  const LogisticOptions *options, StoredModel *stored);
