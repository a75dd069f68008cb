/* Dtypes by name, their traits, and how they promote. */
#pragma once

#include "core/base/context.h"

const char *dtype_name(DType dtype);
double dtype_highest(DType dtype);

#define DTYPE_CLASS_BITS(arg, tag, name, class, ...) | (u64) CLASS_##class << (2 * DT_##tag)

static inline DTypeClass
dtype_class(DType dtype)
{
	return (DTypeClass) (((0 DTYPE_TABLE(DTYPE_CLASS_BITS, )) >> (2 * dtype)) & 3);
}

static inline bool
dtype_is_float(DType dtype)
{
	return dtype_class(dtype) == CLASS_FLOATING;
}

static inline bool
dtype_is_half(DType dtype)
{
	return dtype == DT_f16 || dtype == DT_bf16;
}

/* The dtype whose kernels serve this one. */
static inline DType
dtype_computed_in(DType dtype)
{
	return dtype == DT_b8 ? DT_u8 : dtype_is_half(dtype) ? DT_f32 : dtype;
}

/* The dtype that a float-valued function of this one gives. */
static inline DType
dtype_real(DType dtype)
{
	return dtype_is_float(dtype) ? dtype : DT_f64;
}

/* The dtype of a sum or a product. */
static inline DType
dtype_summed(DType dtype)
{
	DTypeClass class = dtype_class(dtype);

	return class == CLASS_FLOATING	 ? dtype_computed_in(dtype)
		   : class == CLASS_UNSIGNED ? DT_u64
									 : DT_i64;
}

/* In any letter case; DT_NONE if there is none of that name. */
DType dtype_find(const char *name, size_t length);
bool dtype_parse(Context *cx, const char *name, size_t length, DType *dtype);

DType dtype_promote(DType a, DType b);
/* Of a weak operand, only the kind counts: boolean, integer or float. */
DType dtype_promote_weak(DType strong, DType weak);

/* Bit n is set if dtype n is in it. */
typedef u16 DTypeSet;

static inline DTypeSet
dtype_set_of(DType dtype)
{
	return (DTypeSet) (1U << (unsigned) dtype);
}

/*
 * Promoting in pairs would depend on their order: int8 and uint8 make int16, which float16 cannot
 * hold although it holds both. So, as in numpy.result_type, floats go first.
 */
DType dtype_set_promote(DTypeSet set);

/* Element `index` of an array. Exact, since long double holds every int64 and every float64. */
long double element_value(DType dtype, const void *data, size_t index);
