/* Solvers and decompositions. */
#include "pg/rows.h"
#include "pg/settings.h"
#include "pg/storage/fetch.h"

#include "core/ops/linalg/decompose.h"
#include "core/ops/linalg/solve.h"

typedef bool (*Solver)(Context *cx, int limit, const Tensor *a, const Tensor *b, Tensor *result);
typedef bool (*Decomposer)(Context *cx, int limit, const Tensor *a, Tensor *parts);

static Datum
call_solver(FunctionCallInfo fcinfo, Solver solver)
{
	BEGIN_CALL(cx);
	Tensor a = tensor_arg(cx, fcinfo, 0);
	Tensor b = tensor_arg(cx, fcinfo, 1);
	Tensor result;

	CHECK(solver(cx, lapack_limit, &a, &b, &result));
	return tensor_result(cx, &result);
}

/* One part is returned as it is, and more as a row. */
static Datum
call_decomposer(FunctionCallInfo fcinfo, Decomposer decomposer, int part_count)
{
	BEGIN_CALL(cx);
	Tensor a = tensor_arg(cx, fcinfo, 0);
	Tensor parts[MAX_PARTS];
	Datum values[MAX_PARTS];

	CHECK(decomposer(cx, lapack_limit, &a, parts));
	for (int i = 0; i < part_count; i++)
		values[i] = tensor_datum(cx, &parts[i]);
	context_release(cx, 0);
	return part_count == 1 ? values[0] : row_datum(fcinfo, values);
}

ENTRY_POINT(tensor_solve)
{
	return call_solver(fcinfo, solve_square);
}

ENTRY_POINT(tensor_lstsq)
{
	return call_solver(fcinfo, solve_least_squares);
}

ENTRY_POINT(tensor_inv)
{
	return call_decomposer(fcinfo, solve_inverse, 1);
}

ENTRY_POINT(tensor_cholesky)
{
	return call_decomposer(fcinfo, decompose_cholesky, 1);
}

ENTRY_POINT(tensor_qr)
{
	return call_decomposer(fcinfo, decompose_qr, 2);
}

ENTRY_POINT(tensor_svd)
{
	return call_decomposer(fcinfo, decompose_svd, 3);
}

ENTRY_POINT(tensor_eigh)
{
	return call_decomposer(fcinfo, decompose_eigh, 2);
}

ENTRY_POINT(tensor_det)
{
	BEGIN_CALL(cx);
	Tensor a = tensor_arg(cx, fcinfo, 0);
	float8 determinant = 0;

	CHECK(solve_determinant(cx, lapack_limit, &a, &determinant));
	return end_call(cx, Float8GetDatum(determinant));
}
