/* Decompositions of a matrix or a batch of them. */
#include "core/ops/linalg/lapack.h"

/* Whether the first of the entries of greatest magnitude is negative. */
static bool
largest_is_negative(const f64 *vector, int count, int stride)
{
	f64 largest = 0;

	for (int i = 0; i < count; i++)
		if (fabs(vector[i * stride]) > fabs(largest))
			largest = vector[i * stride];
	return largest < 0;
}

static void
negate(f64 *vector, int count, int stride)
{
	for (int i = 0; i < count; i++)
		vector[i * stride] = -vector[i * stride];
}

static bool
decompose_cholesky(Lapack *lapack, const Tensor *lower)
{
	Context *cx = lapack->cx;
	f64 *matrix = NULL;
	const int n = lapack->a.rows;

	LAPACK_ROUTINE(cx, dpotrf);
	TRY(ALLOCATE(cx, matrix, n * n));
	for (size_t i = 0; i < lapack->a.count; i++)
	{
		TRY(lapack_load(lapack, &lapack->a, i, matrix, n));
		dpotrf("L", &n, matrix, &n, &lapack->info, 1);
		TRY(lapack_succeeded(lapack, "the matrix is not positive definite"));
		for (int column = 1; column < n; column++)
			memset(matrix + column * n, 0, sizeof(f64) * (size_t) column);
		TRY(lapack_store(lapack, matrix, n, n, n, lower, i));
	}
	return true;
}

static bool
decompose_qr(Lapack *lapack, const Tensor *parts)
{
	Context *cx = lapack->cx;
	f64 *matrix = NULL;
	f64 *reflectors = NULL;
	f64 *upper = NULL;
	const int m = lapack->a.rows;
	const int n = lapack->a.columns;
	const int k = LESSER(m, n);

	LAPACK_ROUTINE(cx, dgeqrf);
	LAPACK_ROUTINE(cx, dorgqr);
	TRY(ALLOCATE(cx, matrix, m * n) && ALLOCATE(cx, reflectors, k) && ALLOCATE(cx, upper, k * n));

	/* Forming Q, which has no more columns, needs no more workspace than this. */
	lapack_query_workspace(lapack);
	dgeqrf(&m, &n, matrix, &m, reflectors, lapack->work, &lapack->work_count, &lapack->info);
	TRY(lapack_allocate_workspace(lapack));
	for (size_t i = 0; i < lapack->a.count; i++)
	{
		TRY(lapack_load(lapack, &lapack->a, i, matrix, m));
		dgeqrf(&m, &n, matrix, &m, reflectors, lapack->work, &lapack->work_count, &lapack->info);
		TRY(lapack_succeeded(lapack, NOT_CONVERGED));
		for (int column = 0; column < n; column++)
			for (int row = 0; row < k; row++)
				upper[column * k + row] = row <= column ? matrix[column * m + row] : 0;
		TRY(lapack_store(lapack, upper, k, k, n, &parts[1], i));
		dorgqr(&m, &k, &k, matrix, &m, reflectors, lapack->work, &lapack->work_count,
			   &lapack->info);
		TRY(lapack_succeeded(lapack, NOT_CONVERGED));
		TRY(lapack_store(lapack, matrix, m, m, k, &parts[0], i));
	}
	return true;
}

static bool
decompose_svd(Lapack *lapack, const Tensor *parts)
{
	Context *cx = lapack->cx;
	f64 *matrix = NULL;
	f64 *u = NULL;
	f64 *s = NULL;
	f64 *vt = NULL;
	int *integer_work = NULL;
	const int m = lapack->a.rows;
	const int n = lapack->a.columns;
	const int k = LESSER(m, n);

	LAPACK_ROUTINE(cx, dgesdd);
	TRY(ALLOCATE(cx, matrix, m * n) && ALLOCATE(cx, u, m * k) && ALLOCATE(cx, s, k) &&
		ALLOCATE(cx, vt, k * n) && ALLOCATE(cx, integer_work, 8 * k));

	lapack_query_workspace(lapack);
	dgesdd("S", &m, &n, matrix, &m, s, u, &m, vt, &k, lapack->work, &lapack->work_count,
		   integer_work, &lapack->info, 1);
	TRY(lapack_allocate_workspace(lapack));
	for (size_t i = 0; i < lapack->a.count; i++)
	{
		TRY(lapack_load(lapack, &lapack->a, i, matrix, m));
		dgesdd("S", &m, &n, matrix, &m, s, u, &m, vt, &k, lapack->work, &lapack->work_count,
			   integer_work, &lapack->info, 1);
		TRY(lapack_succeeded(lapack, NOT_CONVERGED));
		for (int row = 0; row < k; row++)
			if (largest_is_negative(vt + row, n, k))
			{
				negate(vt + row, n, k);
				negate(u + row * m, m, 1);
			}
		TRY(lapack_store(lapack, u, m, m, k, &parts[0], i));
		TRY(lapack_store(lapack, s, k, k, 1, &parts[1], i));
		TRY(lapack_store(lapack, vt, k, k, n, &parts[2], i));
	}
	return true;
}

static bool
decompose_eigh(Lapack *lapack, const Tensor *parts)
{
	Context *cx = lapack->cx;
	f64 *matrix = NULL;
	f64 *values = NULL;
	int *integer_work = NULL;
	int integers_wanted = 0;
	const int n = lapack->a.rows;

	LAPACK_ROUTINE(cx, dsyevd);
	TRY(ALLOCATE(cx, matrix, n * n) && ALLOCATE(cx, values, n));

	lapack_query_workspace(lapack);
	dsyevd("V", "L", &n, matrix, &n, values, lapack->work, &lapack->work_count, &integers_wanted,
		   &lapack->work_count, &lapack->info, 1, 1);
	TRY(lapack_allocate_workspace(lapack) && ALLOCATE(cx, integer_work, integers_wanted));
	for (size_t i = 0; i < lapack->a.count; i++)
	{
		TRY(lapack_load(lapack, &lapack->a, i, matrix, n));
		dsyevd("V", "L", &n, matrix, &n, values, lapack->work, &lapack->work_count, integer_work,
			   &integers_wanted, &lapack->info, 1, 1);
		TRY(lapack_succeeded(lapack, NOT_CONVERGED));
		for (int column = 0; column < n; column++)
			if (largest_is_negative(matrix + column * n, n, 1))
				negate(matrix + column * n, n, 1);
		TRY(lapack_store(lapack, values, n, n, 1, &parts[0], i));
		TRY(lapack_store(lapack, matrix, n, n, n, &parts[1], i));
	}
	return true;
}

typedef struct Decomposition
{
	Needs needs;
	/* The last axes of each factor: m for the rows, n for the columns, k for the fewer of them. */
	const char *shapes[MAX_RESULTS];
	/* For a batch that is not empty. The factors are allocated. */
	bool (*compute)(Lapack *lapack, const Tensor *factors);
} Decomposition;

static int
length_of(const Batch *a, char letter)
{
	return letter == 'm'   ? a->rows
		   : letter == 'n' ? a->columns
		   : letter == 'k' ? LESSER(a->rows, a->columns)
						   : NO_AXIS;
}

static void
infer_factor(const Lapack *lapack, const char *shape, Tensor *factor)
{
	lapack_infer(lapack, &lapack->a.shape, length_of(&lapack->a, shape[0]),
				 length_of(&lapack->a, shape[1]), factor);
}

static bool
infer_decomposition(Context *cx, const Call *call, Operand *result)
{
	const Decomposition *kind = call->op->detail;
	int index = 0;
	Lapack lapack;

	TRY(call->op->result_count == 0 || call_chosen_result(cx, call, &index));
	TRY(lapack_describe(&lapack, cx, call->op->name, &call->args[0]->tensor, NULL, kind->needs));
	infer_factor(&lapack, kind->shapes[index], &result->tensor);
	return true;
}

static bool
run_decomposition(Context *cx, const Call *call, Tensor *factors)
{
	const Decomposition *kind = call->op->detail;
	const Tensor *a = &call->args[0]->tensor;
	Lapack lapack;

	TRY(lapack_start(&lapack, cx, call->op->name, a, NULL, kind->needs));
	for (int i = 0; i < GREATER(call->op->result_count, 1); i++)
	{
		Tensor factor;

		infer_factor(&lapack, kind->shapes[i], &factor);
		TRY(tensor_new(cx, factor.dtype, &factor.shape, &factors[i]));
	}
	return a->count == 0 || kind->compute(&lapack, factors);
}

#define DECOMPOSITION(label, needs, ...)                                                          \
	.name = #label, LAPACK_FIELDS, .infer = infer_decomposition, .detail = &(const Decomposition) \
	{                                                                                             \
		needs, {__VA_ARGS__}, decompose_##label                                                   \
	}

OPERATOR(cholesky) = {
	DECOMPOSITION(cholesky, NEEDS_SQUARE, "nn"),
	PARAMETERS(PARAMETER(a, TENSOR)),
	.run = run_decomposition,
};

OPERATOR(qr) = {
	DECOMPOSITION(qr, NEEDS_MATRIX, "mk", "kn"),
	SEVERAL_RESULTS(2, run_decomposition, PARAMETER(a, TENSOR)),
};

OPERATOR(svd) = {
	DECOMPOSITION(svd, NEEDS_MATRIX, "mk", "k", "kn"),
	SEVERAL_RESULTS(3, run_decomposition, PARAMETER(a, TENSOR)),
};

OPERATOR(eigh) = {
	DECOMPOSITION(eigh, NEEDS_SQUARE, "n", "nn"),
	SEVERAL_RESULTS(2, run_decomposition, PARAMETER(a, TENSOR)),
};
