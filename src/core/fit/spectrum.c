/* Eigenvalues and eigenvectors of a covariance matrix, from LAPACK. */
#include "core/fit/spectrum.h"

#include "core/ops/linalg/lapack.h"

bool
spectrum_check_side(Context *cx, const char *function, size_t side)
{
	if (side <= (size_t) cx->host->lapack_limit)
		return true;
	error_set(cx, STATUS_LIMIT, "%s of vectors of %zu elements exceeds tensor.lapack_limit",
			  function, side);
	error_detail(cx, "It must decompose a matrix of that side, and the limit is %d.",
				 cx->host->lapack_limit);
	return FAIL_HINT(cx, "A superuser can raise the limit. The work cannot be canceled once it "
						 "has started.");
}

static bool
check_converged(Context *cx, int info)
{
	return info == 0 || FAIL(cx, STATUS_DATA, "the fit has no answer: %s", NOT_CONVERGED);
}

bool
spectrum_of(Context *cx, const f64 *matrix, size_t side, Spectrum *spectrum)
{
	const int n = (int) side;
	const int work_count = 1 + 70 * n + 2 * n * n;
	const int integer_count = 3 + 5 * n;
	f64 *work = NULL;
	int *integers = NULL;
	int info = 0;

	ASSERT(n > 0 && n <= MAX_LAPACK_LIMIT);
	LAPACK_ROUTINE(cx, dsyevd);
	TRY(ALLOCATE(cx, spectrum->values, side) && ALLOCATE(cx, spectrum->vectors, side * side));
	TRY(ALLOCATE(cx, work, work_count) && ALLOCATE(cx, integers, integer_count));
	/* LAPACK gives the least value first, so it gets the negation. */
	for (size_t i = 0; i < side * side; i++)
	{
		TRY(context_continue_at(cx, i));
		spectrum->vectors[i] = -matrix[i];
	}
	dsyevd("V", "L", &n, spectrum->vectors, &n, spectrum->values, work, &work_count, integers,
		   &integer_count, &info, 1, 1);
	context_drop(cx, integers);
	context_drop(cx, work);
	for (size_t i = 0; i < side; i++)
		spectrum->values[i] = GREATER(0 - spectrum->values[i], 0);
	return check_converged(cx, info) && context_continue(cx);
}

bool
equilibrate(Context *cx, f64 *matrix, size_t side, f64 *spreads)
{
	for (size_t i = 0; i < side; i++)
		spreads[i] = matrix[i * side + i] > 0 ? sqrt(matrix[i * side + i]) : 1;
	for (size_t i = 0; i < side; i++)
	{
		TRY(context_continue(cx));
		for (size_t j = 0; j < side; j++)
			matrix[i * side + j] /= spreads[i] * spreads[j];
	}
	return true;
}

/*
 * The correlations do not depend on the scales, and give a square root of the matrix. Its singular
 * values have errors of a few roundings of the greatest, and the eigenvalues are their squares.
 */
bool
spectrum_of_graded(Context *cx, const f64 *matrix, size_t side, Spectrum *spectrum)
{
	const int n = (int) side;
	const int work_count = 5 * n * n + 200 * n;
	f64 *scratch = NULL;
	f64 *spreads = NULL;
	f64 *work = NULL;
	int *integers = NULL;
	int info = 0;

	LAPACK_ROUTINE(cx, dgesdd);
	TRY(ALLOCATE(cx, scratch, side * side) && ALLOCATE(cx, spreads, side));
	TRY(context_copy(cx, scratch, matrix, side * side * sizeof(f64)));
	TRY(equilibrate(cx, scratch, side, spreads) && spectrum_of(cx, scratch, side, spectrum));
	for (size_t i = 0; i < side; i++)
	{
		f64 root = sqrt(spectrum->values[i]);

		TRY(context_continue(cx));
		for (size_t j = 0; j < side; j++)
			spectrum->vectors[i * side + j] *= matrix[j * side + j] > 0 ? root * spreads[j] : 0;
	}
	TRY(ALLOCATE(cx, work, work_count) && ALLOCATE(cx, integers, 8 * n));
	dgesdd("O", &n, &n, spectrum->vectors, &n, spectrum->values, NULL, &n, scratch, &n, work,
		   &work_count, integers, &info, 1);
	for (size_t i = 0; i < side; i++)
		spectrum->values[i] *= spectrum->values[i];
	return check_converged(cx, info) && context_continue(cx);
}
