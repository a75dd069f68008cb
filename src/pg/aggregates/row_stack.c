/* The aggregate tensor_agg. */
#include "pg/aggregates/row_stack.h"

#include "pg/aggregates/internal_state.h"
#include "pg/storage/fetch.h"
#include "pg/type/casts_in.h"

#include "core/formats/binary.h"

#include "utils/memutils.h"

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
	if (!is_number)
		prefetch_next_arg(fcinfo, 1);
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
bytea *
row_stack_pack(Context *cx, const RowStack *stack, size_t prefix)
{
	size_t size = prefix + sizeof(DTypeSet) + binary_size(&stack->rows);

	CHECK(AllocSizeIsValid(size + VARHDRSZ) ||
		  FAIL(cx, STATUS_LIMIT, "a state of %zu bytes is too large for a parallel plan", size));

	bytea *packed = new_bytea(cx, size);
	u8 *out = (u8 *) VARDATA(packed) + prefix;

	memcpy(out, &stack->dtypes, sizeof(DTypeSet));
	CHECK(binary_write(cx, &stack->rows, out + sizeof(DTypeSet)));
	return packed;
}

void
row_stack_unpack(Context *cx, const bytea *packed, size_t prefix, RowStack *stack)
{
	const u8 *in = (const u8 *) VARDATA_ANY(packed) + prefix;

	memcpy(&stack->dtypes, in, sizeof(DTypeSet));
	CHECK(binary_read(cx, in + sizeof(DTypeSet),
					  VARSIZE_ANY_EXHDR(packed) - prefix - sizeof(DTypeSet), &stack->rows));
	context_keep(cx, stack->rows.stored);
}

ENTRY_POINT(tensor_agg_serialize)
{
	BEGIN_CALL(cx);

	return end_call(cx,
					PointerGetDatum(row_stack_pack(cx, own_state(fcinfo, sizeof(RowStack)), 0)));
}

/* The result is only read, by the combine function. */
ENTRY_POINT(tensor_agg_deserialize)
{
	BEGIN_CALL(cx);
	(void) aggregate_memory(fcinfo);
	RowStack *stack = palloc0(sizeof(RowStack));

	row_stack_unpack(cx, PG_GETARG_BYTEA_PP(0), 0, stack);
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
