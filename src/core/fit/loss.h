/* The objective of a logistic regression, over blocks whose last column is 1. */
#pragma once

#include "core/fit/blocks.h"

/*
 * The weighted mean of the rows' losses, plus half of the penalties times the parameters' squares.
 * The parameters are a row of the blocks' stride for each score. Two classes share one score.
 */
typedef struct Loss
{
	Blocks *blocks;
	size_t scores;
	/* The column of the bias. The stored rows have their class there. */
	size_t bias;
	/* By the class that a row was stored with: its place among the classes, and its weight. */
	const i32 *ranks;
	const f64 *class_weights;
	/* For each column, as if the losses were summed. */
	f64 *penalties;

	/* The class and the weight of each row of the present block. */
	i32 *classes;
	f64 *weights;
	/*
	 * These are by score and then by row. A rest is 1 less the probability, without its rounding.
	 */
	f64 *probabilities;
	f64 *rests;
	/* Room for three numbers for each row. */
	f64 *scratch;
} Loss;

/* Every so many blocks. */
typedef struct Sample
{
	size_t step;
} Sample;

#define FOR_SAMPLE(index, blocks, sample) \
	for (size_t index = (sample).step / 2; index < (blocks)->count; index += (sample).step)

static inline size_t
loss_parameter_count(const Loss *loss)
{
	return loss->scores * loss->blocks->stride;
}

/* The fields up to `class_weights` must be set. The penalties are left as zeros. */
bool loss_start(Loss *loss);

/* Loads a block, and sets its classes and weights. */
bool loss_load(Loss *loss, size_t index);
/*
 * Sets the loaded block's probabilities and rests. Unless `sum` is NULL, adds its losses to that.
 */
bool loss_predict(Loss *loss, const f64 *parameters, f64 *sum);

/* The objective of a fit on the sample alone, and its gradient. */
bool loss_evaluate(Loss *loss, Sample sample, const f64 *parameters, f64 *value, f64 *gradient);
