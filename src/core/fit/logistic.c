/* Logistic regression: a rough fit on a sample of the blocks, and from there a fit on them all. */
#include "core/fit/logistic.h"

#include "core/fit/cholesky.h"
#include "core/fit/optimizer.h"

#define MAX_PARAMETERS ((size_t) 1 << 22)
/* A larger column is scaled down, so that its squares can be summed. */
#define SAFE_EXPONENT 200

#define MOST_SAMPLE_STEP 32
#define FEWEST_SAMPLE_ROWS 4096
#define SAMPLE_ROWS_PER_COLUMN 24
#define FEWEST_CLASS_ROWS 16
/* A sample's own optimum is about this far from that of all the rows. */
#define SAMPLE_TOLERANCE 2e-3
#define SAMPLE_ITERATIONS 30

static bool
scale_huge_columns(Blocks *blocks, size_t columns)
{
	Context *cx = blocks->cx;
	const TrainingRows *rows = blocks->rows;
	f64 *largest = NULL;

	if (rows->largest <= ldexp(1, SAFE_EXPONENT))
		return true;
	ASSERT(rows->dtype == DT_f64);
	TRY(ALLOCATE_ZEROS(cx, largest, columns) && blocks_fix_centering(blocks));
	for (size_t index = 0; index < blocks->count; index++)
	{
		TRY(blocks_load(blocks, index));
		for (size_t row = 0; row < blocks->block.rows; row++)
			for (size_t i = 0; i < columns; i++)
				largest[i] = fmax(
					largest[i], fabs(((const f64 *) blocks->block.stored)[row * rows->width + i]));
	}
	for (size_t i = 0; i < columns; i++)
		if (largest[i] > ldexp(1, SAFE_EXPONENT))
		{
			blocks->scale[i] = ldexp(1, SAFE_EXPONENT - ilogb(largest[i]));
			blocks->origin[i] *= blocks->scale[i];
		}
	context_drop(cx, largest);
	return true;
}

/* The column of the classes becomes the ones that the bias multiplies. */
static bool
start_loss(Loss *loss, f64 c)
{
	Blocks *blocks = loss->blocks;

	TRY(scale_huge_columns(blocks, loss->bias));
	blocks->scale[loss->bias] = 0;
	blocks->origin[loss->bias] = -1;
	TRY(blocks_fix_centering(blocks) && loss_start(loss));
	for (size_t i = 0; i < loss->bias; i++)
		loss->penalties[i] = blocks->scale[i] * blocks->scale[i] / c;
	/* The padding has no gradient, and only needs some curvature. */
	for (size_t i = loss->bias + 1; i < blocks->stride; i++)
		loss->penalties[i] = 1;
	return true;
}

/* Sets the best biases for weights of 0, and gives their objective. */
static f64
fit_biases(const Loss *loss, const Classes *classes, f64 *parameters)
{
	f64 total = 0;
	f64 mean_log = 0;
	f64 entropy = 0;

	for (size_t i = 0; i < classes->count; i++)
	{
		total += classes->weights[i] * (f64) classes->rows[i];
		mean_log += log(classes->weights[i] * (f64) classes->rows[i]) / (f64) classes->count;
	}
	for (size_t i = 0; i < classes->count; i++)
	{
		f64 weight = classes->weights[i] * (f64) classes->rows[i];
		size_t rank = (size_t) classes->ranks[i];

		entropy -= weight / total * log(weight / total);
		if (loss->scores > 1)
			parameters[rank * loss->blocks->stride + loss->bias] = log(weight) - mean_log;
		else if (rank == 1)
			parameters[loss->bias] = 2 * (log(weight) - mean_log);
	}
	return entropy;
}

static bool
has_every_class(Loss *loss, const Classes *classes, Sample sample, bool *has_all)
{
	Context *cx = loss->blocks->cx;
	size_t *counts = NULL;

	TRY(ALLOCATE_ZEROS(cx, counts, classes->count));
	FOR_SAMPLE(index, loss->blocks, sample)
	{
		TRY(loss_load(loss, index));
		for (size_t row = 0; row < loss->blocks->block.rows; row++)
			counts[loss->classes[row]]++;
	}
	*has_all = true;
	for (size_t i = 0; i < classes->count; i++)
		*has_all &= counts[i] >= FEWEST_CLASS_ROWS;
	context_drop(cx, counts);
	return true;
}

/* The fewest blocks that can stand for all. Unless that is under a third, it is all of them. */
static bool
choose_sample(Loss *loss, const Classes *classes, Sample *sample)
{
	const Blocks *blocks = loss->blocks;
	size_t rows = GREATER(FEWEST_SAMPLE_ROWS, SAMPLE_ROWS_PER_COLUMN * blocks->stride);
	bool has_all = false;

	sample->step = LESSER(LESSER(blocks->rows->count / rows, blocks->count / 4), MOST_SAMPLE_STEP);
	for (; sample->step >= 3; sample->step /= 2)
	{
		TRY(has_every_class(loss, classes, *sample, &has_all));
		if (has_all)
			return true;
	}
	sample->step = 1;
	return true;
}

static bool
write_model(const Loss *loss, const Classes *classes, const f64 *parameters, const Outcome *outcome,
			StoredModel *stored)
{
	const Blocks *blocks = loss->blocks;
	Context *cx = blocks->cx;
	size_t width = loss->bias;
	Model model = {.kind = MODEL_LOGISTIC};
	i64 rows = (i64) blocks->rows->count;
	i64 iterations = outcome->iterations;
	f64 *weights = NULL;
	f64 *biases = NULL;
	f64 mean_bias = 0;

	TRY(ALLOCATE(cx, weights, loss->scores * width) && ALLOCATE(cx, biases, loss->scores));
	for (size_t score = 0; score < loss->scores; score++)
	{
		const f64 *own = parameters + score * blocks->stride;

		for (size_t i = 0; i < width; i++)
			weights[score * width + i] = own[i] * blocks->scale[i] + 0.0;
		biases[score] = own[width] - inner_product(cx, own, blocks->origin, width);
		mean_bias += biases[score] / (f64) loss->scores;
	}
	for (size_t score = 0; score < loss->scores && loss->scores > 1; score++)
		biases[score] -= mean_bias;
	model_set(&model, PART_WEIGHTS, (Shape){2, {(i32) loss->scores, (i32) width}}, weights);
	model_set(&model, PART_BIAS, (Shape){1, {(i32) loss->scores}}, biases);
	model_set(&model, PART_OBJECTIVE, (Shape){0}, &outcome->objective);
	model_set(&model, PART_ROWS, (Shape){0}, &rows);
	model_set(&model, PART_ITERATIONS, (Shape){0}, &iterations);
	model_set(&model, PART_CLASSES, (Shape){1, {(i32) classes->text_bytes}}, classes->texts);
	return model_write(cx, &model, stored);
}

static bool
fail_to_converge(Context *cx, const LogisticOptions *options, const Outcome *outcome)
{
	error_set(cx, STATUS_DATA, "fit_logistic did not converge in %d iteration%s",
			  outcome->iterations, outcome->iterations == 1 ? "" : "s");
	error_detail(cx, "The estimated relative gap in the objective is %.2g, and tol is %g.",
				 outcome->gap, options->tolerance);
	return FAIL_HINT(cx, "Raise max_iter or tol, or lower C.");
}

bool
fit_logistic(Context *cx, const TrainingRows *rows, const Classes *classes,
			 const LogisticOptions *options, StoredModel *stored)
{
	Blocks blocks;
	Loss loss = {.blocks = &blocks,
				 .scores = classes->count == 2 ? 1 : classes->count,
				 .bias = rows->width - 1,
				 .ranks = classes->ranks,
				 .class_weights = classes->weights};
	Curvature curvature;
	Outcome outcome;
	Sample sample;
	f64 *parameters = NULL;
	f64 *biases_only = NULL;

	ASSERT(classes->count >= 2 && classes->count <= MAX_CLASSES && rows->width >= 2);
	if (loss.scores * loss.bias > MAX_PARAMETERS || classes->text_bytes > MAX_MODEL_FILE_BYTES)
		return FAIL(cx, STATUS_LIMIT,
					"a logistic regression may have %zu weights, and %zu MiB of labels",
					MAX_PARAMETERS, MAX_MODEL_FILE_BYTES >> 20);
	TRY(blocks_start(cx, rows, DT_f64, loss.scores, &blocks) && start_loss(&loss, options->c));
	TRY(curvature_start(&loss, &curvature) && choose_sample(&loss, classes, &sample));
	TRY(ALLOCATE_ZEROS(cx, biases_only, loss_parameter_count(&loss)) &&
		ALLOCATE(cx, parameters, loss_parameter_count(&loss)));

	Goal goal = {.rows = {1},
				 .curvature_rows = sample,
				 .tolerance = options->tolerance,
				 .most_iterations = options->most_iterations,
				 .worst_start = fit_biases(&loss, classes, biases_only),
				 .fallback = sample.step > 1 ? biases_only : NULL,
				 .reports = true};
	Goal rough = {.rows = sample,
				  .curvature_rows = sample,
				  .tolerance = SAMPLE_TOLERANCE,
				  .most_iterations = SAMPLE_ITERATIONS};

	memcpy(parameters, biases_only, loss_parameter_count(&loss) * sizeof(f64));
	TRY(sample.step == 1 || minimize(&curvature, &rough, parameters, &outcome));
	TRY(minimize(&curvature, &goal, parameters, &outcome));
	TRY(outcome.has_converged || fail_to_converge(cx, options, &outcome));
	return write_model(&loss, classes, parameters, &outcome, stored);
}
