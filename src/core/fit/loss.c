/*
 * The objective of a logistic regression. Small losses and small gradients keep all their digits.
 */
#include "core/fit/loss.h"

bool
loss_start(Loss *loss)
{
	Context *cx = loss->blocks->cx;
	size_t rows = loss->blocks->block_rows;

	return ALLOCATE_ZEROS(cx, loss->penalties, loss->blocks->stride) &&
		   ALLOCATE(cx, loss->classes, rows) && ALLOCATE(cx, loss->weights, rows) &&
		   ALLOCATE(cx, loss->probabilities, loss->scores * rows) &&
		   ALLOCATE(cx, loss->rests, loss->scores * rows) && ALLOCATE(cx, loss->scratch, 3 * rows);
}

bool
loss_load(Loss *loss, size_t index)
{
	const RowBlock *block = &loss->blocks->block;
	const TrainingRows *rows = loss->blocks->rows;

	TRY(blocks_load(loss->blocks, index));
	for (size_t row = 0, at = loss->bias; row < block->rows; row++, at += rows->width)
	{
		i32 stored = rows->dtype == DT_f32 ? (i32) ((const f32 *) block->stored)[at]
										   : (i32) ((const f64 *) block->stored)[at];

		loss->classes[row] = loss->ranks[stored];
		loss->weights[row] = loss->class_weights[stored];
	}
	return true;
}

static void
map(const Loss *loss, int operation, f64 *values, size_t count)
{
	kernel_for_operation(loss->blocks->cx->host->kernels, operation,
						 DT_f64)(values, (const void *[MAX_ARITY]){values}, count);
}

/* A row's loss is its shortfall, plus the log1p of the others' odds against the likeliest class. */
static void
add_losses(const Loss *loss, const f64 *shortfalls, f64 *odds, f64 *sum)
{
	size_t rows = loss->blocks->block.rows;
	f64 own = 0;

	map(loss, OP_log1p, odds, rows);
	for (size_t row = 0; row < rows; row++)
		own += loss->weights[row] * (shortfalls[row] + odds[row]);
	*sum += own;
}

static void
predict_two_classes(const Loss *loss, f64 *shortfalls, f64 *odds)
{
	size_t rows = loss->blocks->block.rows;
	f64 *scores = loss->probabilities;

	for (size_t row = 0; row < rows; row++)
		odds[row] = -fabs(scores[row]);
	map(loss, OP_exp, odds, rows);
	/* Nothing here branches on the data, which no processor could predict. */
	for (size_t row = 0; row < rows; row++)
	{
		int likeliest = scores[row] > 0;
		f64 most = 1 / (1 + odds[row]);
		f64 shares[] = {odds[row] * most, most};

		shortfalls[row] = fabs(scores[row]) * (likeliest ^ loss->classes[row]);
		loss->probabilities[row] = shares[likeliest];
		loss->rests[row] = shares[1 - likeliest];
	}
}

static void
predict_many_classes(const Loss *loss, f64 *shortfalls, f64 *odds)
{
	const Kernels *kernels = loss->blocks->cx->host->kernels;
	size_t rows = loss->blocks->block.rows;
	f64 *scores = loss->probabilities;
	f64 *end = scores + loss->scores * rows;
	f64 *greatest = memcpy(loss->scratch + 2 * rows, scores, rows * sizeof(f64));

	for (f64 *line = scores + rows; line < end; line += rows)
		kernel_for_operation(kernels, OP_maximum,
							 DT_f64)(greatest, (const void *[MAX_ARITY]){greatest, line}, rows);
	for (f64 *line = scores; line < end; line += rows)
		kernel_for_operation(kernels, OP_subtract,
							 DT_f64)(line, (const void *[MAX_ARITY]){line, greatest}, rows);
	for (size_t row = 0; row < rows; row++)
		shortfalls[row] = -scores[(size_t) loss->classes[row] * rows + row];
	map(loss, OP_exp, scores, loss->scores * rows);
	for (size_t row = 0; row < rows; row++)
	{
		f64 others = 0;
		f64 ties = -1;

		for (const f64 *score = scores + row; score < end; score += rows)
		{
			f64 is_greatest = *score == 1;

			others += *score - is_greatest;
			ties += is_greatest;
		}
		odds[row] = others + ties;

		f64 share = 1 / (1 + odds[row]);

		for (size_t at = row; at < loss->scores * rows; at += rows)
		{
			loss->rests[at] = ((1 - scores[at]) + odds[row]) * share;
			scores[at] *= share;
		}
	}
}

bool
loss_predict(Loss *loss, const f64 *parameters, f64 *sum)
{
	const RowBlock *block = &loss->blocks->block;
	f64 *shortfalls = loss->scratch;
	f64 *odds = loss->scratch + block->rows;

	TRY(block_score(loss->blocks, block, parameters, loss->scores, loss->probabilities));
	(loss->scores == 1 ? predict_two_classes : predict_many_classes)(loss, shortfalls, odds);
	if (sum != NULL)
		add_losses(loss, shortfalls, odds, sum);
	return true;
}

/* Replaces the probabilities with the derivatives of the weighted losses by the scores. */
static void
differentiate(const Loss *loss)
{
	size_t rows = loss->blocks->block.rows;
	f64 *slopes = loss->probabilities;

	for (size_t row = 0; row < rows && loss->scores == 1; row++)
		slopes[row] = (f64[]){slopes[row], -loss->rests[row]}[loss->classes[row]];
	for (size_t row = 0; row < rows && loss->scores > 1; row++)
	{
		size_t at = (size_t) loss->classes[row] * rows + row;

		slopes[at] = -loss->rests[at];
	}
	for (f64 *line = slopes; line < slopes + loss->scores * rows; line += rows)
		kernel_for_operation(loss->blocks->cx->host->kernels, OP_multiply,
							 DT_f64)(line, (const void *[MAX_ARITY]){line, loss->weights}, rows);
}

bool
loss_evaluate(Loss *loss, Sample sample, const f64 *parameters, f64 *value, f64 *gradient)
{
	Blocks *blocks = loss->blocks;
	f64 total_weight = 0;
	f64 sum = 0;

	TRY(context_clear(blocks->cx, gradient, loss_parameter_count(loss) * sizeof(f64)));
	FOR_SAMPLE(index, blocks, sample)
	{
		TRY(loss_load(loss, index) && loss_predict(loss, parameters, &sum));
		differentiate(loss);
		TRY(block_weigh(blocks, &blocks->block, loss->probabilities, loss->scores, gradient));
		for (size_t row = 0; row < blocks->block.rows; row++)
			total_weight += loss->weights[row];
	}
	for (size_t score = 0, at = 0; score < loss->scores; score++)
		for (size_t column = 0; column < blocks->stride; column++, at++)
		{
			f64 pull = loss->penalties[column] * parameters[at];

			sum += pull * parameters[at] / 2;
			gradient[at] = (gradient[at] + pull) / total_weight;
		}
	*value = sum / total_weight;
	return true;
}
