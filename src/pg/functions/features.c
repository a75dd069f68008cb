/* tensor_features(VARIADIC "any"), which joins the columns of a row into one float32 vector. */
#include "pg/functions/features.h"

#include "pg/arguments.h"
#include "pg/array_items.h"
#include "pg/storage/fetch.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

/* An argument is one item, or an array of them. An item is a number or a tensor. */
typedef struct Column
{
	Oid item_type;
	bool is_tensor;
	bool is_array;
	ItemLayout layout;
} Column;

static __attribute__((noinline)) const Column *
describe_columns(Context *cx, FunctionCallInfo fcinfo)
{
	Oid tensor_type = get_func_rettype(fcinfo->flinfo->fn_oid);
	Column columns[FUNC_MAX_ARGS];
	size_t bytes = sizeof(Column) * (size_t) PG_NARGS();

	for (int i = 0; i < PG_NARGS(); i++)
	{
		Oid type = argument_type(fcinfo, i);
		Oid element = get_element_type(type);
		Oid item = OidIsValid(element) ? getBaseType(element) : type;

		if (item != tensor_type && !is_number_type(item))
		{
			error_set(cx, STATUS_PARAMETER, "argument %d of tensor_features() cannot be of type %s",
					  i + 1, format_type_be(type));
			error_hint(cx, type == UNKNOWNOID
							   ? "Give it a type, as in '[1,2]'::tensor or NULL::float8."
							   : "Make it a number, or use encode_one_hot() or encode_hashed().");
			return NULL;
		}
		columns[i] = (Column){item, item == tensor_type, OidIsValid(element), item_layout(item)};
	}
	fcinfo->flinfo->fn_extra =
		memcpy(MemoryContextAlloc(fcinfo->flinfo->fn_mcxt, bytes), columns, bytes);
	return fcinfo->flinfo->fn_extra;
}

static bool
fail_null(Context *cx, int argument, const char *problem)
{
	error_set(cx, STATUS_NULL, "argument %d of tensor_features() %s", argument + 1, problem);
	error_detail(cx, "Its length is unknown, so the later features would move.");
	return FAIL_HINT(cx, "Give a replacement of the right length with coalesce().");
}

/* For a value that is flat and aligned. */
static bool
open_tensor(Context *cx, Datum datum, Tensor *tensor)
{
	return tensor_open(cx, DatumGetPointer(datum), VARSIZE(DatumGetPointer(datum)), tensor);
}

/* Adds the length of an array or a tensor to `*length`, and replaces `*datum` with its flat form.
 */
static bool
measure_column(Context *cx, const Column *column, int argument, Datum *datum, i64 *length)
{
	struct varlena *flat = column->is_array ? (struct varlena *) DatumGetArrayTypeP(*datum)
											: flat_value(cx, *datum, CurrentMemoryContext);
	Tensor tensor;

	if (PointerGetDatum(flat) != *datum)
		context_hold(cx, flat);
	*datum = PointerGetDatum(flat);
	if (!column->is_array)
	{
		TRY(open_tensor(cx, *datum, &tensor));
		*length += (i64) tensor.count;
		return true;
	}

	ArrayItems items = array_items((ArrayType *) flat, column->layout);

	*length += column->is_tensor ? 0 : items.count;
	for (NullableDatum item; column->is_tensor && array_next_item(&items, &item);)
	{
		TRY(!item.isnull || fail_null(cx, argument, "holds a NULL tensor"));
		TRY(context_continue_at(cx, (size_t) items.done) && open_tensor(cx, item.value, &tensor));
		*length += (i64) tensor.count;
	}
	return true;
}

static bool
append_elements(Context *cx, f32 **out, const void *data, DType dtype, size_t count)
{
	*out += count;
	return convert_elements(cx, *out - count, DT_f32, data, dtype, count, CAST_EXPLICIT);
}

/* For a numeric, and for the error of a float8 that float32 cannot hold. */
static __attribute__((noinline)) bool
convert_number(Context *cx, Datum datum, Oid type, f32 *out)
{
	Number number = number_of_datum(cx, datum, type);
	Element element;

	TRY(number_convert(cx, &number, DT_f32, CAST_EXPLICIT, &element));
	*out = element.as_f32;
	return true;
}

static inline bool
append_item(Context *cx, f32 **out, const Column *column, NullableDatum item)
{
	Tensor tensor;

	if (column->is_tensor)
		return open_tensor(cx, item.value, &tensor) &&
			   append_elements(cx, out, tensor.data, tensor.dtype, tensor.count);

	f32 *feature = (*out)++;

	switch (item.isnull ? InvalidOid : column->item_type)
	{
		case InvalidOid:
			*feature = NAN;
			return true;
		case FLOAT4OID:
			*feature = DatumGetFloat4(item.value);
			return true;
		case FLOAT8OID:
			*feature = (f32) DatumGetFloat8(item.value);
			return !isinf(*feature) || convert_number(cx, item.value, FLOAT8OID, feature);
		case NUMERICOID:
			return convert_number(cx, item.value, NUMERICOID, feature);
		default:
			*feature = (f32) integer_of_datum(item.value, column->item_type);
			return true;
	}
}

static bool
append_array(Context *cx, f32 **out, const Column *column, ArrayType *array)
{
	ArrayItems items = array_items(array, column->layout);

	if (column->layout.length > 0 && !ARR_HASNULL(array))
		return append_elements(cx, out, ARR_DATA_PTR(array), dtype_of_type(column->item_type),
							   (size_t) items.count);
	for (NullableDatum item; array_next_item(&items, &item);)
		TRY(context_continue(cx) && append_item(cx, out, column, item));
	return true;
}

static bool
join_features(Context *cx, FunctionCallInfo fcinfo, Tensor *result)
{
	const Column *columns = fcinfo->flinfo->fn_extra;
	NullableDatum values[FUNC_MAX_ARGS];
	int count = PG_NARGS();
	Shape shape = {0};
	i64 length = 0;

	TRY(columns != NULL || (columns = describe_columns(cx, fcinfo)) != NULL);
	for (int i = 0; i < count; i++)
	{
		values[i] = fcinfo->args[i];
		if (!columns[i].is_array && !columns[i].is_tensor)
			length++;
		else if (values[i].isnull)
			return fail_null(cx, i, columns[i].is_array ? "is a NULL array" : "is a NULL tensor");
		else
			TRY(measure_column(cx, &columns[i], i, &values[i].value, &length));
	}
	TRY(shape_append(cx, &shape, length) && tensor_new(cx, DT_f32, &shape, result));

	f32 *out = result->data;

	for (int i = 0; i < count; i++)
		TRY(columns[i].is_array ? append_array(cx, &out, &columns[i],
											   (ArrayType *) DatumGetPointer(values[i].value))
								: append_item(cx, &out, &columns[i], values[i]));
	return true;
}

const FeatureFunction feature_join = {join_features, NULL};

ENTRY_POINT(tensor_features)
{
	return call_feature_function(fcinfo, &feature_join);
}
