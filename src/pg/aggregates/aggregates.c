/* The element-wise aggregates, and their state type. */
#include "pg/aggregates/flat_state.h"

#include "core/aggregate/accumulator_check.h"
#include "core/aggregate/statistic.h"

STATE_TYPE(tensor_state, accumulator_check_whole, accumulator_check)

/* (state, t) or (state, t, weight). Not STRICT, since the state of no rows is NULL. */
static Datum
add_row(FunctionCallInfo fcinfo, TotalsKind kind)
{
	bool weighted = kind == TOTALS_weighted;

	if (PG_ARGISNULL(1) || (weighted && PG_ARGISNULL(2)))
		return unchanged_first_argument(fcinfo);

	BEGIN_CALL(cx);
	Accumulator *state = PG_ARGISNULL(0) ? NULL : writable_state(cx, fcinfo, accumulator_check);
	Tensor row = tensor_arg(cx, fcinfo, 1);

	CHECK(accumulator_add(cx, &state, kind, &row, weighted ? PG_GETARG_FLOAT8(2) : 0));
	prefetch_next_arg(fcinfo, 1);
	return STATE_RESULT(cx, fcinfo, state, accumulator_size);
}

#define TRANSITION(kind, planes)               \
	ENTRY_POINT(tensor_state_add_##kind)       \
	{                                          \
		return add_row(fcinfo, TOTALS_##kind); \
	}
TOTALS_TABLE(TRANSITION)

/* Either state is NULL if its worker saw no rows. */
ENTRY_POINT(tensor_state_combine)
{
	if (PG_ARGISNULL(1))
		return unchanged_first_argument(fcinfo);

	BEGIN_CALL(cx);
	Accumulator *state = PG_ARGISNULL(0) ? copied_state_arg(cx, fcinfo, 1, accumulator_check)
										 : writable_state(cx, fcinfo, accumulator_check);

	CHECK(PG_ARGISNULL(0) ||
		  accumulator_combine(cx, &state, state_arg(cx, fcinfo, 1, accumulator_check)));
	return STATE_RESULT(cx, fcinfo, state, accumulator_size);
}

static Datum
finish(FunctionCallInfo fcinfo, Statistic statistic)
{
	BEGIN_CALL(cx);
	Tensor result;
	bool defined = false;

	CHECK(statistic_of(cx, state_arg(cx, fcinfo, 0, accumulator_check), statistic, &result,
					   &defined));
	fcinfo->isnull = !defined;
	return defined ? tensor_result(cx, &result) : end_call(cx, 0);
}

#define FINAL(name, ...)                         \
	ENTRY_POINT(tensor_state_##name)             \
	{                                            \
		return finish(fcinfo, STATISTIC_##name); \
	}
STATISTIC_TABLE(FINAL)
