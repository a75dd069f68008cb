/* The aggregates that gather rows in memory of their own: tensor_agg and covariance. */
#include "pg/arguments.h"
#include "pg/lookahead.h"
#include "pg/casts.h"

#include "core/binary.h"
#include "core/covariance.h"
#include "core/row_stack.h"

static MemoryContext
aggregate_memory(FunctionCallInfo fcinfo)
{
	MemoryContext memory = NULL;

	if (AggCheckCallContext(fcinfo, &memory) == 0)
		ereport(ERROR, (errcode(ERRCODE_FEATURE_NOT_SUPPORTED),
						errmsg("this function can be called only by its aggregate")));
	return memory;
}

/* The first argument, made if it is NULL. Both kinds of state begin with their pool. */
static void *
own_state(FunctionCallInfo fcinfo, size_t size)
{
	MemoryContext memory = aggregate_memory(fcinfo);
	void **state =
		PG_ARGISNULL(0) ? MemoryContextAllocZero(memory, size) : (void *) PG_GETARG_POINTER(0);

	*state = memory;
	return state;
}

/* For a NULL row, or the NULL state of a worker that saw no rows. */
static Datum
unchanged_state(FunctionCallInfo fcinfo)
{
	(void) aggregate_memory(fcinfo);
	fcinfo->isnull = PG_ARGISNULL(0);
	return PG_GETARG_DATUM(0);
}

static bytea *
new_bytea(Context *cx, size_t size)
{
	bytea *bytes = allocate_result(cx, VARHDRSZ + size);

	SET_VARSIZE(bytes, VARHDRSZ + size);
	return bytes;
}

static Datum
stack_row(FunctionCallInfo fcinfo, bool is_number)
{
	BEGIN_CALL(cx);
	RowStack *stack = own_state(fcinfo, sizeof(RowStack));

	if (PG_ARGISNULL(1))
		ereport(ERROR,
				(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				 errmsg("tensor_agg() cannot stack a NULL row"),
				 errdetail("Skipping it would misalign the rows with those of other aggregates."),
				 errhint("To leave such rows out, add FILTER (WHERE t IS NOT NULL) to each "
						 "aggregate.")));

	Tensor row = is_number ? tensor_of_number(cx, PG_GETARG_DATUM(1), argument_type(fcinfo, 1))
						   : tensor_arg(cx, fcinfo, 1);

	CHECK(row_stack_add(cx, stack, &row));
	return end_call(cx, PointerGetDatum(stack));
}

ENTRY_POINT(tensor_agg_add)
{
	return stack_row(fcinfo, false);
}

ENTRY_POINT(tensor_agg_add_number)
{
	return stack_row(fcinfo, true);
}

/* The dtypes, then the rows in binary form. */
ENTRY_POINT(tensor_agg_serialize)
{
	BEGIN_CALL(cx);
	RowStack *stack = own_state(fcinfo, sizeof(RowStack));
	bytea *bytes = new_bytea(cx, sizeof(DTypeSet) + binary_size(&stack->rows));

	memcpy(VARDATA(bytes), &stack->dtypes, sizeof(DTypeSet));
	CHECK(binary_write(cx, &stack->rows, (u8 *) VARDATA(bytes) + sizeof(DTypeSet)));
	return end_call(cx, PointerGetDatum(bytes));
}

/* The result is only read, by the combine function. */
ENTRY_POINT(tensor_agg_deserialize)
{
	BEGIN_CALL(cx);
	(void) aggregate_memory(fcinfo);
	bytea *bytes = PG_GETARG_BYTEA_PP(0);
	RowStack *stack = palloc0(sizeof(RowStack));

	memcpy(&stack->dtypes, VARDATA_ANY(bytes), sizeof(DTypeSet));
	CHECK(binary_read(cx, (const u8 *) VARDATA_ANY(bytes) + sizeof(DTypeSet),
					  VARSIZE_ANY_EXHDR(bytes) - sizeof(DTypeSet), &stack->rows));
	context_keep(cx, stack->rows.stored);
	return end_call(cx, PointerGetDatum(stack));
}

ENTRY_POINT(tensor_agg_combine)
{
	if (PG_ARGISNULL(1))
		return unchanged_state(fcinfo);

	BEGIN_CALL(cx);
	RowStack *stack = own_state(fcinfo, sizeof(RowStack));
	const RowStack *other = (RowStack *) PG_GETARG_POINTER(1);

	CHECK(row_stack_extend(cx, stack, &other->rows, other->dtypes));
	return end_call(cx, PointerGetDatum(stack));
}

ENTRY_POINT(tensor_agg_final)
{
	BEGIN_CALL(cx);
	RowStack *stack = own_state(fcinfo, sizeof(RowStack));

	return tensor_result(cx, &stack->rows);
}

ENTRY_POINT(tensor_covariance_add)
{
	if (PG_ARGISNULL(1))
		return unchanged_state(fcinfo);

	BEGIN_CALL(cx);
	Covariance *state = own_state(fcinfo, sizeof(Covariance));
	Tensor row = tensor_arg(cx, fcinfo, 1);

	prefetch_next_row(&row);
	CHECK(covariance_add(cx, state, &row));
	return end_call(cx, PointerGetDatum(state));
}

/* Flushing changes how the state is kept and not what it says, so a window can go on after it. */
static const Scatter *
scatter_arg(Context *cx, FunctionCallInfo fcinfo)
{
	Covariance *state = own_state(fcinfo, sizeof(Covariance));

	CHECK(covariance_flush(cx, state));
	return state->scatter;
}

ENTRY_POINT(tensor_covariance_serialize)
{
	BEGIN_CALL(cx);
	const Scatter *scatter = scatter_arg(cx, fcinfo);
	bytea *bytes = new_bytea(cx, scatter_size(scatter));

	CHECK(context_copy(cx, VARDATA(bytes), scatter, scatter_size(scatter)));
	return end_call(cx, PointerGetDatum(bytes));
}

/* The result is only read, by the combine function. */
ENTRY_POINT(tensor_covariance_deserialize)
{
	BEGIN_CALL(cx);
	(void) aggregate_memory(fcinfo);
	bytea *bytes = PG_GETARG_BYTEA_PP(0);
	Covariance *state = palloc0(sizeof(Covariance));

	state->scatter = allocate_result(cx, VARSIZE_ANY_EXHDR(bytes));
	CHECK(context_copy(cx, state->scatter, VARDATA_ANY(bytes), VARSIZE_ANY_EXHDR(bytes)));
	return end_call(cx, PointerGetDatum(state));
}

ENTRY_POINT(tensor_covariance_combine)
{
	if (PG_ARGISNULL(1))
		return unchanged_state(fcinfo);

	BEGIN_CALL(cx);
	Covariance *state = own_state(fcinfo, sizeof(Covariance));
	Covariance *other = (Covariance *) PG_GETARG_POINTER(1);

	CHECK(covariance_flush(cx, other) && covariance_combine(cx, state, other->scatter));
	return end_call(cx, PointerGetDatum(state));
}

ENTRY_POINT(tensor_covariance_final)
{
	BEGIN_CALL(cx);
	const Scatter *scatter = scatter_arg(cx, fcinfo);
	Tensor result;

	if (scatter->rows < 2)
		PG_RETURN_NULL();
	CHECK(covariance_matrix(cx, scatter, &result));
	return tensor_result(cx, &result);
}
