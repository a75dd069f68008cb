/* An approximation to the Hessian of a logistic regression. */
#include "core/fit/curvature.h"

#include "core/base/blas.h"
#include "core/fit/cholesky.h"

#include <cblas.h>

#define MOST_FULL_SIDE 768
#define MOST_MATRIX_ELEMENTS ((size_t) 9 << 19)
/* The rows in one call of BLAS, which cannot be interrupted. */
#define PRODUCT_ROWS ((size_t) 96)
/* The share of its diagonal that a matrix gets, at first, so that collinear columns factor. */
#define LEAST_JITTER 2e-15
/* A Newton step down an exponential leaves 1/e of its curvature, and a secant step a half. */
#define LEAST_KEPT_SHARE 0.7
/* A pivot below this share of its diagonal may be rounding. */
#define LEAST_PIVOT 1e-12

bool
curvature_start(Loss *loss, Curvature *curvature)
{
	Context *cx = loss->blocks->cx;
	size_t stride = loss->blocks->stride;
	size_t count = loss_parameter_count(loss);
	CurvatureForm form = count * stride > MOST_MATRIX_ELEMENTS			? CURVATURE_DIAGONAL
						 : loss->scores == 1 || count <= MOST_FULL_SIDE ? CURVATURE_FULL
																		: CURVATURE_BY_CLASS;
	size_t side = form == CURVATURE_FULL ? count : stride;
	size_t rows = loss->blocks->block_rows;

	*curvature = (Curvature){.loss = loss,
							 .form = form,
							 .matrix_count = form == CURVATURE_DIAGONAL ? 0 : count / side,
							 .side = side};
	TRY(ALLOCATE(cx, curvature->matrices, curvature->matrix_count * side * side));
	TRY(ALLOCATE_ZEROS(cx, curvature->center, stride) && ALLOCATE(cx, curvature->ones, stride));
	TRY(ALLOCATE(cx, curvature->diagonal, count) && ALLOCATE(cx, curvature->squares, count) &&
		ALLOCATE(cx, curvature->sums, count) && ALLOCATE_ZEROS(cx, curvature->pivots, count));
	TRY(ALLOCATE(cx, curvature->centered, rows * stride) &&
		ALLOCATE(cx, curvature->scaled, LESSER(rows, PRODUCT_ROWS) * side));
	for (size_t i = 0; i < stride; i++)
		curvature->ones[i] = 1;
	return true;
}

/* Predicts a block, centers it, and replaces its rests with each score's second derivative. */
static bool
load_block(const Curvature *curvature, size_t index, const f64 *parameters, f64 *total_weight)
{
	Loss *loss = curvature->loss;
	const Blocks *blocks = loss->blocks;
	size_t stride = blocks->stride;

	TRY(loss_load(loss, index) && loss_predict(loss, parameters, NULL));

	size_t rows = blocks->block.rows;

	fitting_kernels(blocks->cx)
		->center[DT_f64][DT_f64](
			&(Centering){curvature->ones, curvature->center, stride, stride, stride},
			curvature->centered, blocks->block.values, rows);
	for (size_t at = 0; at < loss->scores * rows; at += rows)
		for (size_t row = 0; row < rows; row++)
			loss->rests[at + row] *= loss->probabilities[at + row] * loss->weights[row];
	for (size_t row = 0; row < rows; row++)
		*total_weight += loss->weights[row];
	return true;
}

/* Adds a block to the sums of the centered rows, and to those of their squares. */
static bool
add_moments(const Curvature *curvature)
{
	const Loss *loss = curvature->loss;
	const Blocks *blocks = loss->blocks;
	f64 *values = curvature->centered;
	RowBlock centered = {.rows = blocks->block.rows, .values = values};

	TRY(block_weigh(blocks, &centered, loss->rests, loss->scores, curvature->sums));
	kernel_for_operation(blocks->cx->host->kernels, OP_multiply, DT_f64)(
		values, (const void *[MAX_ARITY]){values, values}, centered.rows * blocks->stride);
	return block_weigh(blocks, &centered, loss->rests, loss->scores, curvature->squares);
}

/* Puts the centered rows from `first` on into `scaled`, times a factor for this score. */
static void
scale_rows(const Curvature *curvature, size_t first, size_t rows, size_t score)
{
	const Loss *loss = curvature->loss;
	size_t stride = loss->blocks->stride;
	size_t at = score * loss->blocks->block.rows + first;
	bool couples_scores = curvature->side > stride;
	f64 factors[PRODUCT_ROWS];

	for (size_t row = 0; row < rows; row++)
		factors[row] = couples_scores
						   ? loss->probabilities[at + row] * sqrt(loss->weights[first + row])
						   : sqrt(loss->rests[at + row]);
	fitting_kernels(loss->blocks->cx)
		->scale_rows(curvature->scaled + (couples_scores ? score * stride : 0), curvature->side,
					 curvature->centered + first * stride, stride, factors, rows);
}

/* Between two scores the Hessian is minus these products. Within one, couple_scores() mends it. */
static bool
add_products(const Curvature *curvature)
{
	static __typeof__(cblas_dsyrk) *syrk;
	const Loss *loss = curvature->loss;
	Context *cx = loss->blocks->cx;
	size_t side = curvature->side;
	bool couples_scores = side > loss->blocks->stride;

	TRY(syrk != NULL || blas_symbol(cx, "cblas_dsyrk", (void **) &syrk));
	for (size_t first = 0; first < loss->blocks->block.rows; first += PRODUCT_ROWS)
		for (size_t score = 0; score < loss->scores; score++)
		{
			size_t rows = LESSER(PRODUCT_ROWS, loss->blocks->block.rows - first);

			scale_rows(curvature, first, rows, score);
			if (couples_scores && score + 1 < loss->scores)
				continue;
			TRY(context_continue(cx));
			syrk(CblasRowMajor, CblasUpper, CblasTrans, (int) side, (int) rows,
				 couples_scores ? -1 : 1, curvature->scaled, (int) side, 1,
				 curvature->matrices + (couples_scores ? 0 : score * side * side), (int) side);
		}
	return true;
}

/* Sets `squares` and `sums`, and the matrices' upper triangles if asked. Gives the divisor. */
static bool
measure(const Curvature *curvature, Sample sample, f64 share, const f64 *parameters,
		bool with_matrices, f64 *total_weight)
{
	const Loss *loss = curvature->loss;
	Context *cx = loss->blocks->cx;
	size_t count = loss_parameter_count(loss);
	size_t side = curvature->side;

	*total_weight = 0;
	TRY(context_clear(cx, curvature->sums, count * sizeof(f64)) &&
		context_clear(cx, curvature->squares, count * sizeof(f64)));
	TRY(!with_matrices || context_clear(cx, curvature->matrices,
										curvature->matrix_count * side * side * sizeof(f64)));
	FOR_SAMPLE(index, loss->blocks, sample)
	{
		TRY(load_block(curvature, index, parameters, total_weight));
		TRY((!with_matrices || add_products(curvature)) && add_moments(curvature));
	}
	for (size_t at = 0; at < count; at += loss->blocks->stride)
		for (size_t column = 0; column < loss->blocks->stride; column++)
			curvature->squares[at + column] = GREATER(
				(curvature->squares[at + column] + loss->penalties[column] * share) / *total_weight,
				DBL_MIN);
	return true;
}

/* To the mean of the rows, each weighted by its curvature. */
static void
move_center(const Curvature *curvature)
{
	const Loss *loss = curvature->loss;
	size_t stride = loss->blocks->stride;
	f64 *sums = curvature->sums;

	for (size_t score = 1; score < loss->scores; score++)
		add_multiple(loss->blocks->cx, sums, sums + score * stride, 1, stride);
	for (size_t column = 0; column < loss->bias && sums[loss->bias] > 0; column++)
		curvature->center[column] += sums[column] / sums[loss->bias];
}

/*
 * Adding one vector to the parameters of every score changes no probability. So a score's own block
 * is minus the sum of its blocks with the others, which loses no digits.
 */
static void
couple_scores(const Curvature *curvature)
{
	size_t stride = curvature->loss->blocks->stride;
	size_t side = curvature->side;
	f64 *matrix = curvature->matrices;

	for (size_t own = 0; own < side; own += stride)
		for (size_t i = 0; i < stride; i++)
			for (size_t j = i; j < stride; j++)
			{
				f64 sum = 0;

				for (size_t other = 0; other < side; other += stride)
					if (other != own)
						sum -= matrix[(LESSER(own, other) + i) * side + GREATER(own, other) + j];
				matrix[(own + i) * side + own + j] = sum;
			}
}

/* No gradient has a part along such a shift, so any curvature may be added there. */
static void
stiffen_shifts(const Curvature *curvature, f64 *added)
{
	size_t stride = curvature->loss->blocks->stride;
	size_t side = curvature->side;

	for (size_t column = 0; column < stride; column++)
	{
		added[column] = DBL_MAX;
		for (size_t i = column; i < side; i += stride)
			added[column] = LESSER(added[column], curvature->diagonal[i]);
		for (size_t i = column; i < side; i += stride)
			for (size_t j = i + stride; j < side; j += stride)
				curvature->matrices[i * side + j] += added[column];
	}
}

/* The upper triangle holds the matrix, but for its diagonal. */
static bool
factor_matrix(Context *cx, f64 *matrix, size_t side, const f64 *diagonal)
{
	bool is_factored = false;

	for (int attempt = 0; !is_factored; attempt++)
	{
		f64 jitter = ldexp(LEAST_JITTER, 6 * attempt);

		for (size_t i = 0; i < side; i++)
		{
			TRY(context_continue(cx));
			for (size_t j = 0; j < i; j++)
				matrix[i * side + j] = matrix[j * side + i];
			matrix[i * side + i] = diagonal[i] * (1 + jitter);
		}
		TRY(cholesky_factor(cx, matrix, side, jitter / 4, &is_factored));
		if (!is_factored && jitter > (f64) side)
			return FAIL(cx, STATUS_RANGE, "the logistic regression overflows float64");
	}
	return true;
}

static bool
factor_matrices(const Curvature *curvature, f64 total_weight)
{
	Context *cx = curvature->loss->blocks->cx;
	size_t stride = curvature->loss->blocks->stride;
	size_t side = curvature->side;
	f64 *diagonal = curvature->squares;

	for (size_t line = 0; line < curvature->matrix_count * side; line++)
		fitting_kernels(cx)->scale_rows(curvature->matrices + line * side, side,
										curvature->matrices + line * side, side,
										&(f64){1 / total_weight}, 1);
	if (side > stride)
	{
		couple_scores(curvature);
		stiffen_shifts(curvature, curvature->sums);
		for (size_t at = 0; at < side; at += stride)
			add_multiple(cx, diagonal + at, curvature->sums, 1, stride);
	}
	for (size_t i = 0; i < curvature->matrix_count; i++)
		TRY(factor_matrix(cx, curvature->matrices + i * side * side, side, diagonal + i * side));
	return true;
}

/* Unlike the diagonal, the pivots show a fall along any direction. */
static void
compare_pivots(Curvature *curvature)
{
	size_t side = curvature->side;

	curvature->has_held = true;
	for (size_t i = 0; i < loss_parameter_count(curvature->loss); i++)
	{
		f64 root = curvature->matrix_count > 0 ? curvature->matrices[i * side + i % side]
											   : sqrt(curvature->diagonal[i]);
		f64 pivot = fmax(root * root, LEAST_PIVOT * curvature->diagonal[i]);

		curvature->has_held &= pivot >= LEAST_KEPT_SHARE * curvature->pivots[i];
		curvature->pivots[i] = pivot;
	}
}

bool
curvature_refresh(Curvature *curvature, Sample sample, f64 share, const f64 *parameters)
{
	f64 total_weight = 0;

	TRY(measure(curvature, sample, share, parameters, false, &total_weight));
	move_center(curvature);
	TRY(measure(curvature, sample, share, parameters, curvature->matrix_count > 0, &total_weight));
	memcpy(curvature->diagonal, curvature->squares,
		   loss_parameter_count(curvature->loss) * sizeof(f64));
	TRY(factor_matrices(curvature, total_weight));
	compare_pivots(curvature);
	return true;
}

/* The best parameters sum to 0 over the scores, and so must every step. */
static void
remove_shift(const Loss *loss, f64 *vector)
{
	size_t stride = loss->blocks->stride;
	size_t count = loss_parameter_count(loss);

	for (size_t column = 0; column < stride && loss->scores > 1; column++)
	{
		f64 sum = 0;

		for (size_t at = column; at < count; at += stride)
			sum += vector[at];
		for (size_t at = column; at < count; at += stride)
			vector[at] -= sum / (f64) loss->scores;
	}
}

bool
curvature_solve(const Curvature *curvature, f64 *vector)
{
	const Loss *loss = curvature->loss;
	Context *cx = loss->blocks->cx;
	size_t count = loss_parameter_count(loss);
	size_t side = curvature->side;

	for (f64 *row = vector; row < vector + count; row += loss->blocks->stride)
		add_multiple(cx, row, curvature->center, -row[loss->bias], loss->bias);
	for (size_t i = 0; i < curvature->matrix_count; i++)
		TRY(cholesky_solve(cx, curvature->matrices + i * side * side, side, vector + i * side));
	for (size_t i = 0; i < count && curvature->form == CURVATURE_DIAGONAL; i++)
		vector[i] /= curvature->diagonal[i];
	for (f64 *row = vector; row < vector + count; row += loss->blocks->stride)
		row[loss->bias] -= inner_product(cx, row, curvature->center, loss->bias);
	remove_shift(loss, vector);
	return context_continue(cx);
}

/* In multiply-adds of a matrix product. Reading a row and its exponentials cost many of those. */
f64
curvature_cost(const Curvature *curvature, Sample sample, f64 share)
{
	const Loss *loss = curvature->loss;
	f64 rows = (f64) loss->blocks->rows->count / (f64) sample.step;
	f64 side = (f64) curvature->side;
	f64 for_each_row =
		(f64) (2 * loss_parameter_count(loss) + 12 * loss->blocks->stride + 300 * loss->scores);
	f64 for_matrices = (f64) curvature->matrix_count * side * side * (rows / 2 + side + 60);

	return (3 + for_matrices / (rows * for_each_row)) * share;
}
