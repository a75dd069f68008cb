/*
 * Ridge regression from a covariance.
 *
 * The normal equations are scaled to a unit diagonal, so only collinear columns can make them
 * singular, and not columns of different scales. Cholesky's method solves them unless that happens.
 * Then the answer is the shortest of the best weights, as it is in the limit of a small alpha.
 */
#include "core/fit/ridge.h"

#include "core/fit/cholesky.h"
#include "core/fit/spectrum.h"

/* Below this, the earlier columns may explain a column but for rounding. */
#define LEAST_PIVOT 1e-11
/* A smaller entry of a null vector is rounding. */
#define LEAST_NULL_ENTRY 1e-9
/* The share of the fit that shortening the weights may cost through rounding. */
#define MOST_SHORTENING_LOSS 1e-12

typedef struct Equations
{
	size_t side;
	f64 *matrix;
	f64 *right;
	/* A weight is its unknown divided by this. */
	f64 *spreads;
} Equations;

static bool
set_equations(Context *cx, const Scatter *scatter, f64 alpha, const Equations *equations)
{
	size_t side = equations->side;

	for (size_t i = 0; i < side; i++)
	{
		f64 *row = equations->matrix + i * side;

		TRY(context_continue(cx));
		memcpy(row, scatter->products + i * scatter->width, side * sizeof(f64));
		/* Any diagonal gives a constant column the weight 0. */
		row[i] = row[i] > 0 ? LESSER(row[i] + alpha, DBL_MAX) : 1;
	}
	TRY(equilibrate(cx, equations->matrix, side, equations->spreads));
	for (size_t i = 0; i < side; i++)
		equations->right[i] = scatter->products[i * scatter->width + side] / equations->spreads[i];
	return true;
}

/* Takes from a vector its parts along orthonormal rows. A second round removes the rounding. */
static bool
orthogonalize(Context *cx, f64 *vector, const f64 *rows, size_t count, size_t side)
{
	for (int round = 0; round < 2; round++)
		for (const f64 *row = rows; row < rows + count * side; row += side)
			add_multiple(cx, vector, row, -inner_product(cx, vector, row, side), side);
	return context_continue(cx);
}

/* Turns null vectors of the scaled equations into an orthonormal basis among the weights. */
static bool
unscale_basis(Context *cx, const Equations *equations, f64 *basis, size_t count)
{
	size_t side = equations->side;

	for (size_t i = 0; i < count; i++)
	{
		f64 *vector = basis + i * side;

		for (size_t j = 0; j < side; j++)
			vector[j] = fabs(vector[j]) < LEAST_NULL_ENTRY ? 0 : vector[j] / equations->spreads[j];
		TRY(orthogonalize(cx, vector, basis, i, side));

		f64 length = sqrt(inner_product(cx, vector, vector, side));

		for (size_t j = 0; j < side; j++)
			vector[j] = length > 0 ? vector[j] / length : 0;
	}
	return true;
}

/* Moves the unknowns through the null space to the shortest weights, if rounding allows that. */
static bool
shorten(Context *cx, const Equations *equations, const Spectrum *spectrum, size_t rank,
		f64 *unknowns)
{
	size_t side = equations->side;
	f64 *basis = spectrum->vectors + rank * side;
	f64 *move = NULL;
	f64 loss = 0;

	TRY(ALLOCATE(cx, move, side) && unscale_basis(cx, equations, basis, side - rank));
	for (size_t i = 0; i < side; i++)
		move[i] = unknowns[i] / equations->spreads[i];
	TRY(orthogonalize(cx, move, basis, side - rank, side));
	for (size_t i = 0; i < side; i++)
		move[i] = move[i] * equations->spreads[i] - unknowns[i];
	for (size_t i = 0; i < side; i++)
		loss += move[i] * inner_product(cx, equations->matrix + i * side, move, side);
	if (fabs(loss) <= MOST_SHORTENING_LOSS * inner_product(cx, unknowns, equations->right, side))
		add_multiple(cx, unknowns, move, 1, side);
	return true;
}

static bool
solve_singular(Context *cx, const Equations *equations, f64 *unknowns)
{
	size_t side = equations->side;
	Spectrum spectrum;
	size_t rank = 0;

	TRY(spectrum_check_side(cx, "fit_ridge with collinear columns and so small an alpha", side));
	TRY(spectrum_of(cx, equations->matrix, side, &spectrum));

	f64 rounding = (4 + sqrt((f64) side)) * DBL_EPSILON * spectrum.values[0];

	memset(unknowns, 0, side * sizeof(f64));
	for (; rank < side && spectrum.values[rank] > rounding; rank++)
	{
		const f64 *vector = spectrum.vectors + rank * side;

		add_multiple(cx, unknowns, vector,
					 inner_product(cx, vector, equations->right, side) / spectrum.values[rank],
					 side);
	}
	return shorten(cx, equations, &spectrum, rank, unknowns);
}

bool
fit_ridge(Context *cx, const Scatter *scatter, f64 alpha, StoredModel *stored)
{
	size_t side = scatter->width - 1;
	Equations equations = {.side = side};
	Model model = {.kind = MODEL_RIDGE};
	f64 *weights = NULL;
	bool is_factored = false;

	TRY(ALLOCATE(cx, equations.matrix, side * side) && ALLOCATE(cx, equations.right, side) &&
		ALLOCATE(cx, equations.spreads, side) && ALLOCATE(cx, weights, side));
	TRY(set_equations(cx, scatter, alpha, &equations));
	TRY(cholesky_factor(cx, equations.matrix, side, LEAST_PIVOT, &is_factored));
	memcpy(weights, equations.right, side * sizeof(f64));
	if (is_factored)
		TRY(cholesky_solve(cx, equations.matrix, side, weights));
	else
		TRY(set_equations(cx, scatter, alpha, &equations) &&
			solve_singular(cx, &equations, weights));
	for (size_t i = 0; i < side; i++)
		weights[i] = weights[i] / equations.spreads[i] + 0.0;

	f64 bias = scatter->mean[side] - inner_product(cx, weights, scatter->mean, side);

	model_set(&model, PART_WEIGHTS, (Shape){1, {(i32) side}}, weights);
	model_set(&model, PART_BIAS, (Shape){0}, &bias);
	model_set(&model, PART_ROWS, (Shape){0}, &scatter->rows);
	return model_write(cx, &model, stored);
}
