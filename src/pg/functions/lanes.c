/* Functions along one axis that keep it: running totals, normalizing and sorting. */
#include "pg/rows.h"

#include "core/reduce/normalize.h"
#include "core/reduce/running.h"
#include "core/reduce/sort.h"

/* An entry point that returns the `result` which `call` makes of its first argument, `source`. */
#define OF_SOURCE(name, call)                      \
	ENTRY_POINT(tensor_lanes_##name)               \
	{                                              \
		BEGIN_CALL(cx);                            \
		Tensor source = tensor_arg(cx, fcinfo, 0); \
		Tensor result;                             \
                                                   \
		CHECK(call);                               \
		return tensor_result(cx, &result);         \
	}
#define AXIS PG_GETARG_INT32(1)

OF_SOURCE(cumsum, tensor_cumulate(cx, &source, AXIS, false, &result))
OF_SOURCE(cumprod, tensor_cumulate(cx, &source, AXIS, true, &result))
OF_SOURCE(diff, tensor_diff(cx, &source, AXIS, &result))
OF_SOURCE(softmax, tensor_normalize(cx, &source, NORMALIZE_SOFTMAX, AXIS, 0, &result))
OF_SOURCE(log_softmax, tensor_normalize(cx, &source, NORMALIZE_LOG_SOFTMAX, AXIS, 0, &result))
OF_SOURCE(l2_normalize, tensor_normalize(cx, &source, NORMALIZE_L2, AXIS, 0, &result))
OF_SOURCE(layer_norm,
		  tensor_normalize(cx, &source, NORMALIZE_LAYER, -1, PG_GETARG_FLOAT8(1), &result))
OF_SOURCE(sort, tensor_sort(cx, &source, AXIS, PG_GETARG_BOOL(2), &result))
OF_SOURCE(argsort, tensor_argsort(cx, &source, AXIS, PG_GETARG_BOOL(2), &result))

/* top_k(t, k, axis) */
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
