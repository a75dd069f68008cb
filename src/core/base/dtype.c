/* Dtypes by name, their traits, and how they promote. */
#include "core/base/dtype.h"

#include "core/base/ascii.h"
#include "scalar/half.h"

_Static_assert(LDBL_MANT_DIG >= 64, "long double must hold a 64-bit integer");

#define TRAITS(arg, tag, name, class, element, value, bits, lowest, highest) \
	{name, (double) (highest)},
static const struct
{
	const char *name;
	double highest;
} traits[] = {DTYPE_TABLE(TRAITS, )};

/* Spellings that are refused, because `int8` would mean eight bytes to one reader and one here. */
static const struct
{
	const char *spelling;
	DType meant;
} foreign_names[] = {
	{"boolean", DT_b8},	 {"smallint", DT_i16}, {"int2", DT_i16},	{"int", DT_i32},
	{"integer", DT_i32}, {"int4", DT_i32},	   {"bigint", DT_i64},	{"half", DT_f16},
	{"real", DT_f32},	 {"float4", DT_f32},   {"float8", DT_f64},	{"float", DT_f64},
	{"double", DT_f64},	 {"numeric", DT_f64},  {"decimal", DT_f64}, {"double precision", DT_f64},
};

const char *
dtype_name(DType dtype)
{
	return traits[dtype].name;
}

double
dtype_highest(DType dtype)
{
	return traits[dtype].highest;
}

DType
dtype_find(const char *name, size_t length)
{
	for (int dtype = 0; dtype < DTYPE_COUNT; dtype++)
		if (is_word(name, length, traits[dtype].name))
			return (DType) dtype;
	return DT_NONE;
}

bool
dtype_parse(Context *cx, const char *name, size_t length, DType *dtype)
{
	*dtype = dtype_find(name, length);
	if (*dtype != DT_NONE)
		return true;
	error_set(cx, STATUS_PARAMETER, "unknown dtype \"%s\"", excerpt(name, length).text);
	for (int i = 0; i < COUNT_OF(foreign_names); i++)
		if (is_word(name, length, foreign_names[i].spelling))
			return FAIL_HINT(cx, "Use %s: a dtype's number counts bits.",
							 dtype_name(foreign_names[i].meant));
	return FAIL_HINT(cx, "The dtypes are bool, int8 to int64, uint8 to uint64, float16, bfloat16, "
						 "float32 and float64.");
}

/* The signed integer or IEEE float of 2, 4 or 8 bytes; float64 if there is none that wide. */
static DType
dtype_of_size(DTypeClass class, size_t size)
{
	if (class == CLASS_FLOATING || size > 8)
		return size == 2 ? DT_f16 : size == 4 ? DT_f32 : DT_f64;
	return size == 2 ? DT_i16 : size == 4 ? DT_i32 : DT_i64;
}

/* Of two classes, promotion goes to the one of higher precedence. */
static int
precedence(DType dtype)
{
	static const int of_class[] = {
		[CLASS_BOOLEAN] = 0, [CLASS_UNSIGNED] = 1, [CLASS_SIGNED] = 2, [CLASS_FLOATING] = 3};

	return of_class[dtype_class(dtype)];
}

DType
dtype_promote(DType a, DType b)
{
	DType higher = precedence(a) >= precedence(b) ? a : b;
	DType lower = higher == a ? b : a;

	if (a == b || lower == DT_b8)
		return higher;
	if (dtype_is_half(a) && dtype_is_half(b))
		return DT_f32;
	if (dtype_class(a) == dtype_class(b))
		return dtype_size(a) > dtype_size(b) ? a : b;
	/* A higher class needs twice the width to hold every value of a lower one. */
	if (dtype_size(higher) > dtype_size(lower))
		return higher;
	return dtype_of_size(dtype_class(higher), 2 * dtype_size(lower));
}

DType
dtype_promote_weak(DType strong, DType weak)
{
	if (dtype_is_float(weak))
		return dtype_real(strong);
	return strong == DT_b8 && weak != DT_b8 ? DT_i64 : strong;
}

DType
dtype_set_promote(DTypeSet set)
{
	DType promoted = DT_b8;

	for (int floats = 1; floats >= 0; floats--)
		for (DType dtype = 0; dtype < DTYPE_COUNT; dtype++)
			if ((set & dtype_set_of(dtype)) != 0 && dtype_is_float(dtype) == floats)
				promoted = dtype_promote(promoted, dtype);
	return promoted;
}

long double
element_value(DType dtype, const void *data, size_t index)
{
#define VALUE(arg, tag, ...) \
	case DT_##tag:           \
		return tag##_widen(((const tag *) data)[index]);

	switch (dtype)
	{
		DTYPE_TABLE(VALUE, )
		default:
			return NAN;
	}
}
