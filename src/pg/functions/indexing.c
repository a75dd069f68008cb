/* Functions that pick elements out of a tensor, into another. */
#include "pg/arguments.h"
#include "pg/type/casts_in.h"
#include "pg/storage/operand_cache.h"
#include "pg/storage/partial.h"

#include "core/shapes/take.h"

static Datum
sliced(Context *cx, FunctionCallInfo fcinfo, Slice slice)
{
	PartialTensor source = partial_open(cx, PG_GETARG_DATUM(0));
	Selection selection = select_all(&source.tensor.shape);

	select_slice(&selection, axis_arg(cx, fcinfo, 1, source.tensor.shape.rank), slice);

	Tensor result = partial_read(cx, &source, &selection);

	return tensor_result(cx, &result);
}

/* slice(t, axis, start, stop, step) */
ENTRY_POINT(tensor_slice)
{
	BEGIN_CALL(cx);

	if (has_null_among_first(fcinfo, 2) || PG_ARGISNULL(4))
		PG_RETURN_NULL();

	i64 step = PG_GETARG_INT64(4);
	Slice slice =
		step > 0 ? (Slice){BEFORE_ALL, AFTER_ALL, step} : (Slice){AFTER_ALL, BEFORE_ALL, step};

	CHECK(step != 0 || FAIL(cx, STATUS_PARAMETER, "the step of a slice cannot be 0"));
	if (!PG_ARGISNULL(2))
		slice.start = PG_GETARG_INT64(2);
	if (!PG_ARGISNULL(3))
		slice.stop = PG_GETARG_INT64(3);
	return sliced(cx, fcinfo, slice);
}

/* flip(t, axis) */
ENTRY_POINT(tensor_flip)
{
	BEGIN_CALL(cx);

	return sliced(cx, fcinfo, (Slice){AFTER_ALL, BEFORE_ALL, -1});
}

/* (t, indices or mask, axis). A table that every row looks up in is detoasted only once. */
static Datum
look_up(FunctionCallInfo fcinfo, __typeof__(take_indices) *take)
{
	BEGIN_CALL(cx);
	FmgrInfo *site = fcinfo->flinfo;
	Operand source;
	Tensor result;

	if (site->fn_extra == NULL)
	{
		site->fn_extra = MemoryContextAlloc(site->fn_mcxt, sizeof(OperandCache));
		operand_cache_start(site->fn_extra, fcinfo, 0, site->fn_mcxt);
	}
	operand_cache_fetch(cx, site->fn_extra, PG_GETARG_DATUM(0), &source);

	Tensor picks = tensor_like_arg(cx, fcinfo, 1);

	CHECK(take(cx, &source.tensor, &picks, axis_arg(cx, fcinfo, 2, source.tensor.shape.rank),
			   &result));
	return tensor_result(cx, &result);
}

ENTRY_POINT(tensor_take)
{
	return look_up(fcinfo, take_indices);
}

ENTRY_POINT(tensor_take_along_axis)
{
	return look_up(fcinfo, take_along_axis);
}

ENTRY_POINT(tensor_compress)
{
	return look_up(fcinfo, take_masked);
}

/* one_hot(indices, depth, dtype) */
ENTRY_POINT(tensor_one_hot)
{
	BEGIN_CALL(cx);
	Tensor indices = tensor_like_arg(cx, fcinfo, 0);
	Tensor result;

	CHECK(one_hot(cx, &indices, PG_GETARG_INT32(1), dtype_arg(cx, fcinfo, 2, DT_f32), &result));
	return tensor_result(cx, &result);
}
