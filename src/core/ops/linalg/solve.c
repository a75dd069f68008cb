/*
 * Linear systems, inverses and determinants.
 *
 * Rounding usually leaves a singular matrix with a tiny pivot rather than a zero one, and its
 * "solution" is then noise. So singularity is judged by the condition number, after rows and
 * columns have been scaled by powers of two so that a mere mix of units does not count.
 */
#include "core/base/walk.h"
#include "core/ops/linalg/lapack.h"

#define SINGULAR "the matrix is singular"

/* The LU factors of a square matrix whose rows and columns were multiplied by the scales. */
typedef struct Factors
{
	int side;
	f64 *lu;
	int *pivots;
	f64 *row_scales;
	f64 *column_scales;
	f64 norm;
	f64 *work;
	int *integer_work;
} Factors;

static bool
factors_allocate(Context *cx, int side, Factors *factors)
{
	factors->side = side;
	return ALLOCATE(cx, factors->lu, side * side) && ALLOCATE(cx, factors->pivots, side) &&
		   ALLOCATE(cx, factors->row_scales, side) && ALLOCATE(cx, factors->column_scales, side) &&
		   ALLOCATE(cx, factors->work, 4 * side) && ALLOCATE(cx, factors->integer_work, side);
}

static void
scale_rows(f64 *matrix, const f64 *scales, int rows, int columns)
{
	for (int column = 0; column < columns; column++)
		for (int row = 0; row < rows; row++)
			matrix[column * rows + row] *= scales[row];
}

/* Leaves `info` positive if the matrix is exactly singular. */
static bool
factorise(Lapack *lapack, size_t index, Factors *factors)
{
	LAPACK_ROUTINE(lapack->cx, dgeequb);
	LAPACK_ROUTINE(lapack->cx, dlange);
	LAPACK_ROUTINE(lapack->cx, dgetrf);
	const int n = factors->side;
	f64 *lu = factors->lu;
	f64 unused[3];

	TRY(lapack_load(lapack, &lapack->a, index, lu, n));
	dgeequb(&n, &n, lu, &n, factors->row_scales, factors->column_scales, &unused[0], &unused[1],
			&unused[2], &lapack->info);
	/* It has seen a row or a column of zeros, which may only be too small to scale. */
	for (int i = 0; i < n && lapack->info != 0; i++)
		factors->row_scales[i] = factors->column_scales[i] = 1;
	scale_rows(lu, factors->row_scales, n, n);
	for (int column = 0; column < n; column++)
		scale_rows(lu + column * n, &factors->column_scales[column], 1, n);
	factors->norm = dlange("1", &n, &n, lu, &n, factors->work, 1);
	dgetrf(&n, &n, lu, &n, factors->pivots, &lapack->info);
	return lapack_check_result(lapack, lu, (size_t) n * (size_t) n);
}

static bool
factorise_regular(Lapack *lapack, size_t index, Factors *factors)
{
	LAPACK_ROUTINE(lapack->cx, dgecon);
	f64 reciprocal_condition = 0;

	TRY(factorise(lapack, index, factors));
	if (lapack->info == 0)
		dgecon("1", &factors->side, factors->lu, &factors->side, &factors->norm,
			   &reciprocal_condition, factors->work, factors->integer_work, &lapack->info, 1);
	if (lapack->info == 0 && reciprocal_condition < DBL_EPSILON / 2)
		lapack->info = 1;
	return lapack_succeeded(lapack, SINGULAR) ||
		   FAIL_HINT(lapack->cx, "For a least-squares answer, use lstsq().");
}

/* Solves for the right-hand sides in `sides`, which it overwrites, and stores the solutions. */
static bool
substitute(Lapack *lapack, const Factors *factors, f64 *sides, ColumnRange range,
		   const Tensor *result, size_t index)
{
	LAPACK_ROUTINE(lapack->cx, dgetrs);
	const int n = factors->side;

	TRY(context_continue(lapack->cx));
	scale_rows(sides, factors->row_scales, n, range.count);
	dgetrs("N", &n, &range.count, factors->lu, &n, factors->pivots, sides, &n, &lapack->info, 1);
	TRY(lapack_succeeded(lapack, SINGULAR));
	scale_rows(sides, factors->column_scales, n, range.count);
	return lapack_store_columns(lapack, sides, n, n, range, result, index);
}

static bool
infer_solve(Context *cx, const Call *call, Operand *result)
{
	const Tensor *a = &call->args[0]->tensor;
	const Tensor *b = &call->args[1]->tensor;
	Lapack lapack;
	Shape shape;

	TRY(lapack_describe(&lapack, cx, "solve", a, b, NEEDS_SQUARE));
	if (!shape_broadcast(cx, &lapack.a.shape, &lapack.b.shape, &shape))
	{
		error_set(cx, STATUS_DATA, "solve cannot pair shapes %s and %s", shape_text(&a->shape).text,
				  shape_text(&b->shape).text);
		return FAIL_DETAIL(cx, "Their batch axes do not broadcast.");
	}
	lapack_infer(&lapack, &shape, lapack.a.rows, lapack_solution_columns(&lapack), &result->tensor);
	return true;
}

static bool
run_solve(Context *cx, const Call *call, Tensor *result)
{
	Lapack lapack;
	Factors factors;
	Shape shape;
	f64 *sides = NULL;

	TRY(lapack_start(&lapack, cx, "solve", &call->args[0]->tensor, &call->args[1]->tensor,
					 NEEDS_SQUARE));
	TRY(shape_broadcast(cx, &lapack.a.shape, &lapack.b.shape, &shape) &&
		tensor_allocate(cx, result));
	if (result->count == 0)
		return true;
	TRY(factors_allocate(cx, lapack.a.rows, &factors));

	const int total = lapack.b.columns;
	const int step = lapack_columns_per_step(&lapack, total);

	TRY(ALLOCATE(cx, sides, lapack.b.rows * step));

	Walk left_walk = walk_broadcast(&lapack.a.shape, &shape);
	Walk right_walk = walk_broadcast(&lapack.b.shape, &shape);
	ptrdiff_t factorised = -1;

	for (size_t i = 0; i < shape_count(&shape); i++)
	{
		ptrdiff_t index = walk_offset(&left_walk, i);

		if (index != factorised)
			TRY(factorise_regular(&lapack, (size_t) index, &factors));
		factorised = index;
		for (int first = 0; first < total; first += step)
		{
			ColumnRange range = {first, LESSER(step, total - first), total};

			TRY(lapack_load_columns(&lapack, &lapack.b, (size_t) walk_offset(&right_walk, i), range,
									sides, lapack.b.rows));
			TRY(substitute(&lapack, &factors, sides, range, result, i));
		}
	}
	return true;
}

OPERATOR(solve) = {
	.name = "solve",
	PARAMETERS(PARAMETER(a, TENSOR), PARAMETER(b, TENSOR)),
	LAPACK_FIELDS,
	.infer = infer_solve,
	.run = run_solve,
};

static bool
infer_inverse(Context *cx, const Call *call, Operand *result)
{
	Lapack lapack;

	TRY(lapack_describe(&lapack, cx, "inv", &call->args[0]->tensor, NULL, NEEDS_SQUARE));
	result->tensor.dtype = lapack.dtype;
	return true;
}

static bool
run_inverse(Context *cx, const Call *call, Tensor *result)
{
	Lapack lapack;
	Factors factors;
	f64 *identity = NULL;

	TRY(lapack_start(&lapack, cx, "inv", &call->args[0]->tensor, NULL, NEEDS_SQUARE));

	const int n = lapack.a.rows;

	TRY(tensor_allocate(cx, result));
	if (result->count == 0)
		return true;

	const int step = lapack_columns_per_step(&lapack, n);

	TRY(factors_allocate(cx, n, &factors) && ALLOCATE(cx, identity, n * step));
	for (size_t i = 0; i < lapack.a.count; i++)
	{
		TRY(factorise_regular(&lapack, i, &factors));
		for (int first = 0; first < n; first += step)
		{
			ColumnRange range = {first, LESSER(step, n - first), n};

			memset(identity, 0, sizeof(f64) * (size_t) n * (size_t) range.count);
			for (int column = 0; column < range.count; column++)
				identity[column * n + first + column] = 1;
			TRY(substitute(&lapack, &factors, identity, range, result, i));
		}
	}
	return true;
}

OPERATOR(inv) = {
	.name = "inv",
	PARAMETERS(PARAMETER(a, TENSOR)),
	LAPACK_FIELDS,
	.infer = infer_inverse,
	.run = run_inverse,
};

static bool
infer_determinant(Context *cx, const Call *call, Operand *result)
{
	Lapack lapack;

	infer_number(result, DT_f64);
	return lapack_describe(&lapack, cx, "det", &call->args[0]->tensor, NULL,
						   NEEDS_SQUARE | NEEDS_SINGLE);
}

static bool
run_determinant(Context *cx, const Call *call, Tensor *result)
{
	f64 *determinant = result->data;
	Lapack lapack;
	Factors factors;

	TRY(lapack_start(&lapack, cx, "det", &call->args[0]->tensor, NULL,
					 NEEDS_SQUARE | NEEDS_SINGLE));

	const int n = lapack.a.rows;

	*determinant = n == 0 ? 1 : 0;
	if (n == 0)
		return true;
	TRY(factors_allocate(cx, n, &factors) && factorise(&lapack, 0, &factors));
	if (lapack.info > 0)
		return true;
	TRY(lapack_succeeded(&lapack, SINGULAR));

	/* The exponent is kept apart, so that only the whole product can overflow. */
	f64 fraction = 1;
	int exponent = 0;

	for (int i = 0; i < n; i++)
	{
		int gained = 0;

		fraction = frexp(fraction * factors.lu[i * n + i], &gained);
		fraction = factors.pivots[i] == i + 1 ? fraction : -fraction;
		exponent += gained - ilogb(factors.row_scales[i]) - ilogb(factors.column_scales[i]);
	}
	*determinant = ldexp(fraction, exponent);
	return true;
}

OPERATOR(det) = {
	.name = "det",
	PARAMETERS(PARAMETER(a, TENSOR)),
	LAPACK_FIELDS,
	.infer = infer_determinant,
	.run = run_determinant,
};
