/* Reading a number or an array as the float32 features that tensor_features() joins. */
#include "pg/functions/features.h"

#include "utils/builtins.h"

FeatureColumn
feature_column(Oid type, Oid tensor_type, int position)
{
	Oid element = get_element_type(type);
	Oid item = OidIsValid(element) ? getBaseType(element) : type;

	if (item != tensor_type && !is_number_type(item))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("argument %d of tensor_features() cannot be of type %s", position,
						format_type_be(type)),
				 type == UNKNOWNOID
					 ? errhint("Give it a type, as in '[1,2]'::tensor or NULL::float8.")
					 : errhint("Make it a number, or use encode_one_hot() or encode_hashed().")));
	return (FeatureColumn){item, item == tensor_type, item_layout(item), position};
}

f32
feature_of_any_number(Context *cx, Datum datum, Oid type)
{
	Number number = number_of_datum(cx, datum, type);
	Element element;

	CHECK(number_convert(cx, &number, DT_f32, CAST_EXPLICIT, &element));
	return element.as_f32;
}

/* The items of an array are flat and aligned. */
static Tensor
open_item(Context *cx, const FeatureColumn *column, NullableDatum item)
{
	Tensor tensor;

	if (item.isnull)
		ereport(ERROR,
				(errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
				 errmsg("argument %d of tensor_features() holds a NULL tensor", column->position),
				 errdetail("Its length is unknown, so the later features would move."),
				 errhint("Give a replacement of the right length with coalesce().")));
	CHECK(context_continue(cx) && tensor_open(cx, DatumGetPointer(item.value),
											  VARSIZE(DatumGetPointer(item.value)), &tensor));
	return tensor;
}

static Tensor
new_vector(Context *cx, i64 length)
{
	Shape shape = {0};
	Tensor vector;

	CHECK(shape_append(cx, &shape, length) && tensor_new(cx, DT_f32, &shape, &vector));
	return vector;
}

static Tensor
join_tensors(Context *cx, ArrayType *array, const FeatureColumn *column)
{
	ArrayItems items = array_items(array, column->layout);
	i64 length = 0;

	for (NullableDatum item; array_next_item(&items, &item);)
		length += (i64) open_item(cx, column, item).count;

	Tensor vector = new_vector(cx, length);
	f32 *out = vector.data;

	items = array_items(array, column->layout);
	for (NullableDatum item; array_next_item(&items, &item);)
	{
		Tensor part = open_item(cx, column, item);

		CHECK(convert_elements(cx, out, DT_f32, part.data, part.dtype, part.count, CAST_EXPLICIT));
		out += part.count;
	}
	return vector;
}

static Tensor
join_numbers(Context *cx, ArrayType *array, const FeatureColumn *column)
{
	ArrayItems items = array_items(array, column->layout);
	Tensor vector = new_vector(cx, items.count);
	f32 *out = vector.data;

	if (column->layout.length > 0 && !ARR_HASNULL(array))
		CHECK(convert_elements(cx, out, DT_f32, ARR_DATA_PTR(array),
							   dtype_of_type(column->item_type), vector.count, CAST_EXPLICIT));
	else
		for (NullableDatum item; array_next_item(&items, &item);)
		{
			CHECK(context_continue(cx));
			*out++ = feature_of_number(cx, item, column->item_type);
		}
	return vector;
}

Tensor
features_of_array(Context *cx, const FeatureColumn *column, Datum datum)
{
	ArrayType *array = DatumGetArrayTypeP(datum);
	Tensor vector =
		column->has_tensors ? join_tensors(cx, array, column) : join_numbers(cx, array, column);

	if (PointerGetDatum(array) != datum)
		pfree(array);
	return vector;
}
