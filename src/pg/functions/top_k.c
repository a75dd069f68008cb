/* top_k(t, k, axis), which returns a row of two tensors. */
#include "pg/rows.h"
#include "pg/storage/fetch.h"

#include "core/ops/reduce/sort.h"

ENTRY_POINT(tensor_lanes_top_k)
{
	BEGIN_CALL(cx);
	Tensor source = tensor_arg(cx, fcinfo, 0);
	Tensor scores;
	Tensor indices;

	CHECK(tensor_top_k(cx, &source, PG_GETARG_INT32(1), PG_GETARG_INT32(2), &scores, &indices));

	Datum values[] = {tensor_datum(cx, &scores), tensor_datum(cx, &indices)};

	return end_call(cx, row_datum(fcinfo, values));
}
