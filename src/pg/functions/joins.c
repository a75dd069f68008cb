/* concatenate() and stack() on a SQL array, which may hold more tensors than a graph can take. */
#include "pg/storage/fetch.h"

#include "core/ops/shape/joins.h"

#include "miscadmin.h"
#include "utils/array.h"
#include "utils/arrayaccess.h"

static void
visit_items(Context *cx, ArrayType *array, Join *join, __typeof__(join_append) *visit)
{
	int count = ArrayGetNItems(ARR_NDIM(array), ARR_DIMS(array));
	array_iter items;

	array_iter_setup(&items, (AnyArrayType *) array);
	for (int i = 0; i < count; i++)
	{
		int mark = cx->held_count;
		bool is_null = false;
		Datum item = array_iter_next(&items, &is_null, i, -1, false, TYPALIGN_DOUBLE);

		CHECK_FOR_INTERRUPTS();
		CHECK(!is_null || FAIL(cx, STATUS_NULL, "item %d of the array of tensors is null", i + 1));

		Tensor part = tensor_of_datum(cx, item);

		CHECK(visit(cx, join, &part));
		context_release(cx, mark);
	}
}

/* (tensors, axis) */
static Datum
join_array(FunctionCallInfo fcinfo, bool stacking)
{
	BEGIN_CALL(cx);
	ArrayType *array = PG_GETARG_ARRAYTYPE_P(0);
	Join join = {.stacking = stacking, .given_axis = PG_GETARG_INT32(1)};

	/* Some drivers take a list of vectors apart into such an array, of one number an item. */
	CHECK(ARR_NDIM(array) <= 1 ||
		  FAIL(cx, STATUS_PARAMETER, "the array of tensors must have one dimension, not %d",
			   ARR_NDIM(array)));
	visit_items(cx, array, &join, join_measure);
	CHECK(join_allocate(cx, &join));
	visit_items(cx, array, &join, join_append);
	PG_FREE_IF_COPY(array, 0);
	return tensor_result(cx, &join.result);
}

ENTRY_POINT(tensor_concatenate)
{
	return join_array(fcinfo, false);
}

ENTRY_POINT(tensor_stack)
{
	return join_array(fcinfo, true);
}
