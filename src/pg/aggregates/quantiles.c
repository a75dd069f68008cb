/* The aggregates median and quantiles, and their forms that skip NaN. They hold their rows. */
#include "pg/aggregates/internal_state.h"
#include "pg/aggregates/row_stack.h"
#include "pg/storage/fetch.h"

#include "core/ops/reduce/line_quantiles.h"

#include "utils/array.h"

typedef struct HeldRows
{
	RowStack stack;
	/* The first row's q; NULL for a median. */
	f64 *fractions;
	size_t fraction_count;
} HeldRows;

static void
check_growth(Context *cx, bool has_grown)
{
	if (!has_grown && cx->error.status == STATUS_LIMIT)
	{
		error_set(cx, STATUS_LIMIT, "too many rows for an exact median or quantile");
		error_detail(cx, "The rows are held as one tensor, which can take at most 512 MiB.");
		error_hint(cx, "Estimate it from a sample of the table, with TABLESAMPLE.");
	}
	CHECK(has_grown);
}

static void
note_fractions(Context *cx, HeldRows *held, const f64 *fractions, size_t count)
{
	if (held->fractions != NULL)
	{
		CHECK((count == held->fraction_count &&
			   memcmp(fractions, held->fractions, count * sizeof(f64)) == 0) ||
			  FAIL(cx, STATUS_PARAMETER, "the quantiles must be the same for every row"));
		return;
	}
	for (size_t i = 0; i < count; i++)
		CHECK(context_continue_at(cx, i) && check_quantile(cx, fractions[i]));
	held->fractions = context_allocate_in(cx, held->stack.pool, count * sizeof(f64));
	held->fraction_count = count;
	CHECK(held->fractions != NULL &&
		  context_copy(cx, held->fractions, fractions, count * sizeof(f64)));
}

static void
read_fractions(Context *cx, HeldRows *held, ArrayType *array)
{
	CHECK(ARR_NDIM(array) <= 1 ||
		  FAIL(cx, STATUS_PARAMETER, "the quantiles must be a one-dimensional array"));
	CHECK(!array_contains_nulls(array) || FAIL(cx, STATUS_NULL, "a quantile cannot be NULL"));
	note_fractions(cx, held, (const f64 *) ARR_DATA_PTR(array),
				   ARR_NDIM(array) == 0 ? 0 : (size_t) ARR_DIMS(array)[0]);
}

/* (state, t) or (state, t, q) */
ENTRY_POINT(tensor_quantiles_add)
{
	if (PG_ARGISNULL(1) || (PG_NARGS() > 2 && PG_ARGISNULL(2)))
		return unchanged_state(fcinfo);

	BEGIN_CALL(cx);
	HeldRows *held = own_state(fcinfo, sizeof(HeldRows));
	Tensor row = tensor_arg(cx, fcinfo, 1);

	if (PG_NARGS() > 2)
		read_fractions(cx, held, PG_GETARG_ARRAYTYPE_P(2));
	CHECK(shape_check_rank(cx, row.shape.rank + 1));
	check_growth(cx, row_stack_add(cx, &held->stack, &row));
	prefetch_next_arg(fcinfo, 1);
	return end_call(cx, PointerGetDatum(held));
}

/* The number of fractions, or -1 for a median; then the fractions, and then the rows. */
ENTRY_POINT(tensor_quantiles_serialize)
{
	BEGIN_CALL(cx);
	const HeldRows *held = own_state(fcinfo, sizeof(HeldRows));
	i64 count = held->fractions != NULL ? (i64) held->fraction_count : -1;
	size_t bytes = held->fraction_count * sizeof(f64);
	bytea *packed = row_stack_pack(cx, &held->stack, sizeof(count) + bytes);

	memcpy(VARDATA(packed), &count, sizeof(count));
	CHECK(context_copy(cx, VARDATA(packed) + sizeof(count), held->fractions, bytes));
	return end_call(cx, PointerGetDatum(packed));
}

/* The result is only read, by the combine function. */
ENTRY_POINT(tensor_quantiles_deserialize)
{
	BEGIN_CALL(cx);
	(void) aggregate_memory(fcinfo);
	const bytea *packed = PG_GETARG_BYTEA_PP(0);
	HeldRows *held = palloc0(sizeof(HeldRows));
	i64 count = 0;

	memcpy(&count, VARDATA_ANY(packed), sizeof(count));
	held->fraction_count = (size_t) Max(count, 0);

	size_t bytes = held->fraction_count * sizeof(f64);

	held->fractions = count >= 0 ? allocate_result(cx, bytes) : NULL;
	CHECK(context_copy(cx, held->fractions, VARDATA_ANY(packed) + sizeof(count), bytes));
	row_stack_unpack(cx, packed, sizeof(count) + bytes, &held->stack);
	return end_call(cx, PointerGetDatum(held));
}

ENTRY_POINT(tensor_quantiles_combine)
{
	if (PG_ARGISNULL(1))
		return unchanged_state(fcinfo);

	BEGIN_CALL(cx);
	HeldRows *held = own_state(fcinfo, sizeof(HeldRows));
	const HeldRows *other = (HeldRows *) PG_GETARG_POINTER(1);

	if (other->fractions != NULL)
		note_fractions(cx, held, other->fractions, other->fraction_count);
	check_growth(cx, row_stack_extend(cx, &held->stack, &other->stack.rows, other->stack.dtypes));
	return end_call(cx, PointerGetDatum(held));
}

/* The quantiles take the place of the axis of rows. A median has no such axis. */
static Datum
finish(FunctionCallInfo fcinfo, bool skip_nan)
{
	BEGIN_CALL(cx);
	const HeldRows *held = own_state(fcinfo, sizeof(HeldRows));
	const Tensor *rows = &held->stack.rows;
	bool is_median = held->fractions == NULL;
	Shape shape = rows->shape;
	Tensor result;

	shape.lengths[0] = (i32) held->fraction_count;
	if (is_median)
		memmove(shape.lengths, shape.lengths + 1, sizeof(i32) * (size_t) --shape.rank);
	CHECK(tensor_new(cx, dtype_real(rows->dtype), &shape, &result));
	CHECK(quantiles_along(cx, rows, 0, is_median ? &(f64){0.5} : held->fractions,
						  is_median ? 1 : held->fraction_count, skip_nan, &result));
	return tensor_result(cx, &result);
}

ENTRY_POINT(tensor_quantiles_final)
{
	return finish(fcinfo, false);
}

ENTRY_POINT(tensor_nanquantiles_final)
{
	return finish(fcinfo, true);
}
