/* Reading a number or an array as the float32 features that tensor_features() joins. */
#pragma once

#include "pg/arguments.h"
#include "pg/array_items.h"

#include "catalog/pg_type.h"

/* An argument is one item, or an array of them. An item is a number, or in an array a tensor. */
typedef struct FeatureColumn
{
	Oid item_type;
	bool has_tensors;
	ItemLayout layout;
	/* Among the arguments, counting from 1. */
	int position;
} FeatureColumn;

/* Raises an error for a type that is no feature. */
FeatureColumn feature_column(Oid type, Oid tensor_type, int position);

/* For a numeric, and for the error of a float8 that float32 cannot hold. */
f32 feature_of_any_number(Context *cx, Datum datum, Oid type);

/* NULL is NaN. */
static inline f32
feature_of_number(Context *cx, NullableDatum number, Oid type)
{
	if (number.isnull)
		return NAN;
	if (type == FLOAT4OID)
		return DatumGetFloat4(number.value);
	if (type != FLOAT8OID && type != NUMERICOID)
		return (f32) integer_of_datum(number.value, type);

	f32 rounded = type == FLOAT8OID ? (f32) DatumGetFloat8(number.value) : INFINITY;

	return isinf(rounded) ? feature_of_any_number(cx, number.value, type) : rounded;
}

/* A vector, which the Context holds. */
Tensor features_of_array(Context *cx, const FeatureColumn *column, Datum array);
