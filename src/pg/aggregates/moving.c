/* The element-wise aggregates over a window's frame whose start moves. */
#include "pg/aggregates/internal_state.h"
#include "pg/storage/fetch.h"

#include "core/aggregate/moving.h"
#include "core/aggregate/statistic.h"

#include "miscadmin.h"

/* (state, t) or (state, t, weight) */
static bool
is_skipped_row(FunctionCallInfo fcinfo)
{
	return PG_ARGISNULL(1) || (PG_NARGS() > 2 && PG_ARGISNULL(2));
}

/* A moving aggregate's state may not be NULL, so even a row that is skipped makes one. */
static Datum
add_row(FunctionCallInfo fcinfo, TotalsKind kind)
{
	BEGIN_CALL(cx);
	MovingFrame *frame = own_state(fcinfo, sizeof(MovingFrame));

	if (is_skipped_row(fcinfo))
		return PointerGetDatum(frame);

	Tensor row = tensor_arg(cx, fcinfo, 1);

	frame->memory_limit = Max(MAX_DATA_BYTES, (size_t) work_mem * 1024);
	CHECK(moving_add(cx, frame, kind, &row, kind == TOTALS_weighted ? PG_GETARG_FLOAT8(2) : 0));
	return end_call(cx, PointerGetDatum(frame));
}

#define TRANSITION(kind, planes)               \
	ENTRY_POINT(tensor_moving_add_##kind)      \
	{                                          \
		return add_row(fcinfo, TOTALS_##kind); \
	}
TOTALS_TABLE(TRANSITION)

/* Rows leave in the order in which they came. NULL has the executor aggregate the frame afresh. */
ENTRY_POINT(tensor_moving_remove)
{
	BEGIN_CALL(cx);
	MovingFrame *frame = own_state(fcinfo, sizeof(MovingFrame));

	if (is_skipped_row(fcinfo))
		return PointerGetDatum(frame);
	if (frame->row_count == 0)
		PG_RETURN_NULL();
	CHECK(moving_remove_oldest(cx, frame));
	return end_call(cx, PointerGetDatum(frame));
}

static Datum
finish(FunctionCallInfo fcinfo, Statistic statistic)
{
	BEGIN_CALL(cx);
	const Accumulator *state = NULL;
	Tensor result;
	bool defined = false;

	CHECK(moving_state(cx, own_state(fcinfo, sizeof(MovingFrame)), &state));
	CHECK(state == NULL || statistic_of(cx, state, statistic, &result, &defined));
	fcinfo->isnull = !defined;
	return defined ? tensor_result(cx, &result) : end_call(cx, 0);
}

#define FINAL(name, ...)                         \
	ENTRY_POINT(tensor_moving_##name)            \
	{                                            \
		return finish(fcinfo, STATISTIC_##name); \
	}
STATISTIC_TABLE(FINAL)
