/* Decompositions of a matrix or a batch of them. */
#include "core/ops/linalg/decompose.h"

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

bool
decompose_cholesky(Context *cx, int limit, const Tensor *a, Tensor *lower)
{
	Lapack lapack;
	f64 *matrix = NULL;

	TRY(lapack_start(&lapack, cx, "cholesky", limit, a, NULL, NEEDS_SQUARE));

	const int n = lapack.a.rows;

	TRY(lapack_new_result(&lapack, &lapack.a.shape, n, n, lower));
	if (a->count == 0)
		return true;
	LAPACK_ROUTINE(cx, dpotrf);
	TRY(ALLOCATE(cx, matrix, n * n));
	for (size_t i = 0; i < lapack.a.count; i++)
	{
		TRY(lapack_load(&lapack, &lapack.a, i, matrix, n));
		dpotrf("L", &n, matrix, &n, &lapack.info, 1);
		TRY(lapack_succeeded(&lapack, "the matrix is not positive definite"));
		for (int column = 1; column < n; column++)
			memset(matrix + column * n, 0, sizeof(f64) * (size_t) column);
		TRY(lapack_store(&lapack, matrix, n, n, n, lower, i));
	}
	return true;
}

bool
decompose_qr(Context *cx, int limit, const Tensor *a, Tensor *parts)
{
	Lapack lapack;
	f64 *matrix = NULL;
	f64 *reflectors = NULL;
	f64 *upper = NULL;

	TRY(lapack_start(&lapack, cx, "qr", limit, a, NULL, NEEDS_MATRIX));

	const int m = lapack.a.rows;
	const int n = lapack.a.columns;
	const int k = LESSER(m, n);

	TRY(lapack_new_result(&lapack, &lapack.a.shape, m, k, &parts[0]));
	TRY(lapack_new_result(&lapack, &lapack.a.shape, k, n, &parts[1]));
	if (a->count == 0)
		return true;
	LAPACK_ROUTINE(cx, dgeqrf);
	LAPACK_ROUTINE(cx, dorgqr);
	TRY(ALLOCATE(cx, matrix, m * n) && ALLOCATE(cx, reflectors, k) && ALLOCATE(cx, upper, k * n));

	/* Forming Q, which has no more columns, needs no more workspace than this. */
	lapack_query_workspace(&lapack);
	dgeqrf(&m, &n, matrix, &m, reflectors, lapack.work, &lapack.work_count, &lapack.info);
	TRY(lapack_allocate_workspace(&lapack));
	for (size_t i = 0; i < lapack.a.count; i++)
	{
		TRY(lapack_load(&lapack, &lapack.a, i, matrix, m));
		dgeqrf(&m, &n, matrix, &m, reflectors, lapack.work, &lapack.work_count, &lapack.info);
		TRY(lapack_succeeded(&lapack, NOT_CONVERGED));
		for (int column = 0; column < n; column++)
			for (int row = 0; row < k; row++)
				upper[column * k + row] = row <= column ? matrix[column * m + row] : 0;
		TRY(lapack_store(&lapack, upper, k, k, n, &parts[1], i));
		dorgqr(&m, &k, &k, matrix, &m, reflectors, lapack.work, &lapack.work_count, &lapack.info);
		TRY(lapack_succeeded(&lapack, NOT_CONVERGED));
		TRY(lapack_store(&lapack, matrix, m, m, k, &parts[0], i));
	}
	return true;
}

bool
decompose_svd(Context *cx, int limit, const Tensor *a, Tensor *parts)
{
	Lapack lapack;
	f64 *matrix = NULL;
	f64 *u = NULL;
	f64 *s = NULL;
	f64 *vt = NULL;
	int *integer_work = NULL;

	TRY(lapack_start(&lapack, cx, "svd", limit, a, NULL, NEEDS_MATRIX));

	const int m = lapack.a.rows;
	const int n = lapack.a.columns;
	const int k = LESSER(m, n);

	TRY(lapack_new_result(&lapack, &lapack.a.shape, m, k, &parts[0]));
	TRY(lapack_new_result(&lapack, &lapack.a.shape, k, NO_AXIS, &parts[1]));
	TRY(lapack_new_result(&lapack, &lapack.a.shape, k, n, &parts[2]));
	if (a->count == 0)
		return true;
	LAPACK_ROUTINE(cx, dgesdd);
	TRY(ALLOCATE(cx, matrix, m * n) && ALLOCATE(cx, u, m * k) && ALLOCATE(cx, s, k) &&
		ALLOCATE(cx, vt, k * n) && ALLOCATE(cx, integer_work, 8 * k));

	lapack_query_workspace(&lapack);
	dgesdd("S", &m, &n, matrix, &m, s, u, &m, vt, &k, lapack.work, &lapack.work_count, integer_work,
		   &lapack.info, 1);
	TRY(lapack_allocate_workspace(&lapack));
	for (size_t i = 0; i < lapack.a.count; i++)
	{
		TRY(lapack_load(&lapack, &lapack.a, i, matrix, m));
		dgesdd("S", &m, &n, matrix, &m, s, u, &m, vt, &k, lapack.work, &lapack.work_count,
			   integer_work, &lapack.info, 1);
		TRY(lapack_succeeded(&lapack, NOT_CONVERGED));
		for (int row = 0; row < k; row++)
			if (largest_is_negative(vt + row, n, k))
			{
				negate(vt + row, n, k);
				negate(u + row * m, m, 1);
			}
		TRY(lapack_store(&lapack, u, m, m, k, &parts[0], i));
		TRY(lapack_store(&lapack, s, k, k, 1, &parts[1], i));
		TRY(lapack_store(&lapack, vt, k, k, n, &parts[2], i));
	}
	return true;
}

bool
decompose_eigh(Context *cx, int limit, const Tensor *a, Tensor *parts)
{
	Lapack lapack;
	f64 *matrix = NULL;
	f64 *values = NULL;
	int *integer_work = NULL;
	int integers_wanted = 0;

	TRY(lapack_start(&lapack, cx, "eigh", limit, a, NULL, NEEDS_SQUARE));

	const int n = lapack.a.rows;

	TRY(lapack_new_result(&lapack, &lapack.a.shape, n, NO_AXIS, &parts[0]));
	TRY(lapack_new_result(&lapack, &lapack.a.shape, n, n, &parts[1]));
	if (a->count == 0)
		return true;
	LAPACK_ROUTINE(cx, dsyevd);
	TRY(ALLOCATE(cx, matrix, n * n) && ALLOCATE(cx, values, n));

	lapack_query_workspace(&lapack);
	dsyevd("V", "L", &n, matrix, &n, values, lapack.work, &lapack.work_count, &integers_wanted,
		   &lapack.work_count, &lapack.info, 1, 1);
	TRY(lapack_allocate_workspace(&lapack) && ALLOCATE(cx, integer_work, integers_wanted));
	for (size_t i = 0; i < lapack.a.count; i++)
	{
		TRY(lapack_load(&lapack, &lapack.a, i, matrix, n));
		dsyevd("V", "L", &n, matrix, &n, values, lapack.work, &lapack.work_count, integer_work,
			   &integers_wanted, &lapack.info, 1, 1);
		TRY(lapack_succeeded(&lapack, NOT_CONVERGED));
		for (int column = 0; column < n; column++)
			if (largest_is_negative(matrix + column * n, n, 1))
				negate(matrix + column * n, n, 1);
		TRY(lapack_store(&lapack, values, n, n, 1, &parts[0], i));
		TRY(lapack_store(&lapack, matrix, n, n, n, &parts[1], i));
	}
	return true;
}
