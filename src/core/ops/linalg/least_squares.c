/*
 * Least squares, by QR with column pivoting.
 *
 * Each column of A is first scaled by a power of two to a length near 1, so that its units do not
 * decide the rank. With the columns in pivot order, the scaled matrix is Q [R1 R2], where R1 is a
 * triangle whose side is the rank. Call R1^-1 R2 the dependencies, T: they give each of the other
 * columns in terms of the first ones. The best fits are then the solutions of
 *
 *		[I T] S x = y,		where y = R1^-1 Q' b, and S is the diagonal of the columns' scales.
 *
 * If there are no other columns, that gives x. Otherwise the shortest x comes from a second QR, of
 * W = S [I T]'. It is shortest in the user's units, not in the scaled ones.
 *
 * The factors are computed once. The right-hand sides go through them a few at a time, with a check
 * for interrupts in between.
 */
#include "core/ops/linalg/lapack.h"

#include <stdlib.h>

/* A matrix as Q R with its columns permuted. All matrices here are column-major. */
typedef struct PivotedQr
{
	int rows;
	int columns;
	/* First the matrix, then LAPACK's packed factors, and at last the leading columns of Q. */
	f64 *q;
	f64 *reflector_scales;
	/* Which column of the matrix stands in each place, counting from 0. */
	int *order;
	/* The leading rows of R. */
	f64 *r;
} PivotedQr;

/* A row of W, which belongs to one unknown. */
typedef struct Unknown
{
	/* Its place in A's pivot order. */
	int place;
	/* The binary exponent of the row's largest entry. */
	int magnitude;
} Unknown;

typedef struct LeastSquares
{
	Lapack lapack;
	/* Column j of A was divided by 2^exponents[j]. */
	int *exponents;
	PivotedQr a;
	int rank;

	/* The rest is used only if the rank is less than the number of columns. */
	PivotedQr w;
	/* W's rows, largest first. */
	Unknown *unknowns;
	/* W was divided by 2^w_exponent. */
	int w_exponent;
	/* The entries of T that were left out of W as rounding noise, with 0 for the others. */
	f64 *noise;
} LeastSquares;

static const f64 one = 1;
static const f64 zero = 0;
static const f64 minus_one = -1;

/*
 * Divides the values by the power of two that brings the largest near 1, and returns its exponent.
 */
static int
normalize_largest(f64 *values, size_t count)
{
	f64 largest = 0;
	int exponent = 0;

	for (size_t i = 0; i < count; i++)
		largest = GREATER(fabs(values[i]), largest);
	(void) frexp(largest, &exponent);

	/* In two factors, since 2^-exponent itself may be out of range. */
	f64 first = ldexp(1, -exponent / 2);
	f64 second = ldexp(1, -exponent - -exponent / 2);

	for (size_t i = 0; i < count; i++)
		values[i] = values[i] * first * second;
	return exponent;
}

static f64
length_of(const f64 *values, size_t count, size_t stride)
{
	f64 squares = 0;

	for (size_t i = 0; i < count; i++)
		squares += values[i * stride] * values[i * stride];
	return sqrt(squares);
}

/* Brings each column to a length in [0.5, 1), unless it is all zeros. */
static bool
scale_columns(LeastSquares *problem)
{
	size_t rows = (size_t) problem->a.rows;

	for (int j = 0; j < problem->a.columns; j++)
	{
		f64 *column = problem->a.q + (size_t) j * rows;
		int exponent = normalize_largest(column, rows);
		int more = 0;

		(void) frexp(length_of(column, rows, 1), &more);

		f64 factor = ldexp(1, -more);

		for (size_t i = 0; i < rows; i++)
			column[i] *= factor;
		problem->exponents[j] = exponent + more;
		TRY(context_continue(problem->lapack.cx));
	}
	return true;
}

static bool
qr_allocate(Context *cx, int rows, int columns, PivotedQr *qr)
{
	*qr = (PivotedQr){.rows = rows, .columns = columns};
	return ALLOCATE(cx, qr->q, rows * columns) && ALLOCATE(cx, qr->order, columns) &&
		   ALLOCATE(cx, qr->reflector_scales, LESSER(rows, columns));
}

static bool
qr_factorise(Lapack *lapack, PivotedQr *qr)
{
	LAPACK_ROUTINE(lapack->cx, dgeqp3);
	memset(qr->order, 0, sizeof(int) * (size_t) qr->columns);
	lapack_query_workspace(lapack);
	dgeqp3(&qr->rows, &qr->columns, qr->q, &qr->rows, qr->order, qr->reflector_scales, lapack->work,
		   &lapack->work_count, &lapack->info);
	TRY(lapack_allocate_workspace(lapack) && context_continue(lapack->cx));
	dgeqp3(&qr->rows, &qr->columns, qr->q, &qr->rows, qr->order, qr->reflector_scales, lapack->work,
		   &lapack->work_count, &lapack->info);
	for (int j = 0; j < qr->columns; j++)
		qr->order[j]--;
	return lapack_succeeded(lapack, NOT_CONVERGED);
}

/* Keeps `rank` rows of R and columns of Q. The workspace of qr_factorise() is enough for this. */
static bool
qr_unpack(Lapack *lapack, PivotedQr *qr, int rank)
{
	LAPACK_ROUTINE(lapack->cx, dorgqr);
	TRY(ALLOCATE(lapack->cx, qr->r, rank * qr->columns) && context_continue(lapack->cx));
	for (int j = 0; j < qr->columns; j++)
		for (int i = 0; i < rank; i++)
			qr->r[j * rank + i] = i <= j ? qr->q[j * qr->rows + i] : 0;
	dorgqr(&qr->rows, &rank, &rank, qr->q, &qr->rows, qr->reflector_scales, lapack->work,
		   &lapack->work_count, &lapack->info);
	context_drop(lapack->cx, lapack->work);
	return lapack_succeeded(lapack, NOT_CONVERGED);
}

/*
 * How much of a scaled column can be rounding error. NumPy takes epsilon * the longer side * the
 * largest singular value, which is at most sqrt(columns) here. Tiny matrices need a little more.
 */
static f64
rounding_level(const PivotedQr *a)
{
	return DBL_EPSILON * (GREATER(a->rows, a->columns) + 4) * sqrt(a->columns);
}

static int
rank_of(const PivotedQr *a)
{
	int rank = 0;

	while (rank < LESSER(a->rows, a->columns) &&
		   fabs(a->q[rank * a->rows + rank]) > rounding_level(a))
		rank++;
	return rank;
}

/*
 * Turns R2 into T, and moves the entries that rounding alone could explain to `noise`. Suppose that
 * a column of times is repeated beside a column of ones. Noise would say that the second copy has a
 * trace of the ones in it, and the shortest x would then use the times to shrink the intercept.
 */
static bool
find_dependencies(LeastSquares *problem)
{
	Lapack *lapack = &problem->lapack;
	const int rank = problem->rank;
	const int others = problem->a.columns - rank;
	f64 *dependencies = problem->a.r + rank * rank;
	f64 *inverse = NULL;

	LAPACK_ROUTINE(lapack->cx, dtrsm);
	LAPACK_ROUTINE(lapack->cx, dtrtri);
	TRY(ALLOCATE(lapack->cx, inverse, rank * rank));
	TRY(ALLOCATE(lapack->cx, problem->noise, rank * others));
	dtrsm("L", "U", "N", "N", &rank, &others, &one, problem->a.r, &rank, dependencies, &rank, 1, 1,
		  1, 1);
	TRY(context_copy(lapack->cx, inverse, problem->a.r, sizeof(f64) * (size_t) (rank * rank)));
	dtrtri("U", "N", &rank, inverse, &rank, &lapack->info, 1, 1);
	TRY(lapack_succeeded(lapack, NOT_CONVERGED));
	for (int i = 0; i < rank; i++)
	{
		f64 error =
			rounding_level(&problem->a) * length_of(inverse + i, (size_t) rank, (size_t) rank);

		TRY(context_continue(lapack->cx));
		for (int at = i; at < rank * others; at += rank)
		{
			problem->noise[at] = fabs(dependencies[at]) <= error ? dependencies[at] : 0;
			dependencies[at] -= problem->noise[at];
		}
	}
	context_drop(lapack->cx, inverse);
	return true;
}

/* Entry (i, place) of [I T]. */
static f64
constraint_at(const LeastSquares *problem, int i, int place)
{
	return place < problem->rank ? i == place : problem->a.r[place * problem->rank + i];
}

static int
exponent_at(const LeastSquares *problem, int place)
{
	return problem->exponents[problem->a.order[place]];
}

static int
compare_unknowns(const void *left, const void *right)
{
	const Unknown *a = left;
	const Unknown *b = right;

	return a->magnitude != b->magnitude ? b->magnitude - a->magnitude : a->place - b->place;
}

/* W's rows can differ hugely in size. QR keeps the small ones accurate if the large come first. */
static bool
factorise_constraints(LeastSquares *problem)
{
	Context *cx = problem->lapack.cx;
	const int n = problem->a.columns;

	TRY(ALLOCATE(cx, problem->unknowns, n) && qr_allocate(cx, n, problem->rank, &problem->w));
	for (int place = 0; place < n; place++)
	{
		f64 largest = DBL_MIN;

		for (int i = 0; i < problem->rank; i++)
			largest = fmax(largest, fabs(constraint_at(problem, i, place)));
		problem->unknowns[place] = (Unknown){place, ilogb(largest) + exponent_at(problem, place)};
		TRY(context_continue(cx));
	}
	qsort(problem->unknowns, (size_t) n, sizeof(Unknown), compare_unknowns);

	/* This leaves a little room above the largest row, and as much as there can be below. */
	problem->w_exponent = problem->unknowns[0].magnitude - DBL_MAX_EXP / 2;
	for (int row = 0; row < n; row++)
	{
		int place = problem->unknowns[row].place;

		for (int i = 0; i < problem->rank; i++)
			problem->w.q[i * n + row] = ldexp(constraint_at(problem, i, place),
											  exponent_at(problem, place) - problem->w_exponent);
		TRY(context_continue(cx));
	}
	return qr_factorise(&problem->lapack, &problem->w) &&
		   qr_unpack(&problem->lapack, &problem->w, problem->rank);
}

static bool
factorise(LeastSquares *problem)
{
	Lapack *lapack = &problem->lapack;
	PivotedQr *a = &problem->a;

	TRY(qr_allocate(lapack->cx, lapack->a.rows, lapack->a.columns, a));
	TRY(ALLOCATE(lapack->cx, problem->exponents, a->columns));
	TRY(lapack_load(lapack, &lapack->a, 0, a->q, a->rows));
	TRY(scale_columns(problem) && qr_factorise(lapack, a));
	problem->rank = rank_of(a);
	return problem->rank == 0 || (qr_unpack(lapack, a, problem->rank) &&
								  (problem->rank == a->columns ||
								   (find_dependencies(problem) && factorise_constraints(problem))));
}

/*
 * Replaces each of the `count` columns y with the shortest solution, as S x in pivot order. The
 * columns of `y` and of `spare` have room for every unknown.
 */
static bool
shorten(LeastSquares *problem, f64 *y, f64 *spare, int count)
{
	const PivotedQr *w = &problem->w;
	const int rank = problem->rank;
	const int n = w->rows;
	const int others = n - rank;

	LAPACK_ROUTINE(problem->lapack.cx, dgemm);
	LAPACK_ROUTINE(problem->lapack.cx, dtrsm);
	for (int column = 0; column < count; column++)
		for (int i = 0; i < rank; i++)
			spare[column * n + i] = y[column * n + w->order[i]];
	dtrsm("L", "U", "T", "N", &rank, &count, &one, w->r, &rank, spare, &n, 1, 1, 1, 1);
	dgemm("N", "N", &n, &count, &rank, &one, w->q, &n, spare, &n, &zero, y, &n, 1, 1);
	for (int at = 0; at < count * n; at++)
	{
		int place = problem->unknowns[at % n].place;

		TRY(context_continue_at(problem->lapack.cx, (size_t) at));
		spare[at - at % n + place] =
			ldexp(y[at], exponent_at(problem, place) - problem->w_exponent);
	}
	TRY(context_copy(problem->lapack.cx, y, spare, sizeof(f64) * (size_t) (count * n)));

	/* The leading unknowns make up for the noise that W left out, so the fit loses nothing. */
	dgemm("N", "N", &rank, &count, &others, &minus_one, problem->noise, &rank, spare + rank, &n,
		  &one, y, &n, 1, 1);
	return true;
}

/* Room for the right-hand sides that are solved together. */
typedef struct Sides
{
	/* First the columns of b, and at last those of x. */
	f64 *values;
	f64 *y;
	/* Each column of b was divided by 2 to this power. */
	int *exponents;
} Sides;

static bool
solve_columns(LeastSquares *problem, const Sides *sides, ColumnRange range, const Tensor *result)
{
	Lapack *lapack = &problem->lapack;
	const int m = problem->a.rows;
	const int n = problem->a.columns;
	const int rank = problem->rank;

	LAPACK_ROUTINE(lapack->cx, dgemm);
	LAPACK_ROUTINE(lapack->cx, dtrsm);
	TRY(lapack_load_columns(lapack, &lapack->b, 0, range, sides->values, m));
	for (int column = 0; column < range.count; column++)
		sides->exponents[column] = normalize_largest(sides->values + column * m, (size_t) m);
	TRY(context_continue(lapack->cx));
	if (rank == 0)
		memset(sides->y, 0, sizeof(f64) * (size_t) (range.count * n));
	else
	{
		dgemm("T", "N", &rank, &range.count, &m, &one, problem->a.q, &m, sides->values, &m, &zero,
			  sides->y, &n, 1, 1);
		dtrsm("L", "U", "N", "N", &rank, &range.count, &one, problem->a.r, &rank, sides->y, &n, 1,
			  1, 1, 1);
		TRY(rank == n || (context_continue(lapack->cx) &&
						  shorten(problem, sides->y, sides->values, range.count)));
	}
	for (int column = 0, at = 0; column < range.count; column++)
		for (int place = 0; place < n; place++, at++)
		{
			TRY(context_continue_at(lapack->cx, (size_t) at));
			sides->values[column * n + problem->a.order[place]] =
				ldexp(sides->y[at], sides->exponents[column] - exponent_at(problem, place));
		}
	return lapack_store_columns(lapack, sides->values, n, n, range, result, 0);
}

static bool
infer_lstsq(Context *cx, const Call *call, Operand *result)
{
	Lapack lapack;

	TRY(lapack_describe(&lapack, cx, "lstsq", &call->args[0]->tensor, &call->args[1]->tensor,
						NEEDS_SINGLE));
	lapack_infer(&lapack, &lapack.a.shape, lapack.a.columns, lapack_solution_columns(&lapack),
				 &result->tensor);
	return true;
}

static bool
run_lstsq(Context *cx, const Call *call, Tensor *result)
{
	LeastSquares problem = {0};
	Lapack *lapack = &problem.lapack;
	Sides sides;

	TRY(lapack_start(lapack, cx, "lstsq", &call->args[0]->tensor, &call->args[1]->tensor,
					 NEEDS_SINGLE));

	const int m = lapack->a.rows;
	const int n = lapack->a.columns;
	const int total = lapack->b.columns;

	TRY(tensor_allocate(cx, result));
	if (m == 0 || result->count == 0)
		return context_clear(cx, result->data, tensor_bytes(result));

	const int step = lapack_columns_per_step(lapack, total);

	TRY(factorise(&problem));
	TRY(ALLOCATE(cx, sides.values, GREATER(m, n) * step) && ALLOCATE(cx, sides.y, n * step) &&
		ALLOCATE(cx, sides.exponents, step));
	for (int first = 0; first < total; first += step)
		TRY(solve_columns(&problem, &sides,
						  (ColumnRange){first, LESSER(step, total - first), total}, result));
	return true;
}

OPERATOR(lstsq) = {
	.name = "lstsq",
	PARAMETERS(PARAMETER(a, TENSOR), PARAMETER(b, TENSOR)),
	LAPACK_FIELDS,
	.infer = infer_lstsq,
	.run = run_lstsq,
};
