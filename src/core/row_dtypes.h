/* What every aggregate asks of its rows: one shape, and dtypes that promote in any order. */
#pragma once

#include "core/tensor.h"

/* Bit n is set if dtype n is in it. */
typedef u16 DTypeSet;

static inline DTypeSet
dtype_set_of(DType dtype)
{
	return (DTypeSet) (1U << (unsigned) dtype);
}

/*
 * Promoting rows as they come would depend on their order: int8 and uint8 make int16, which
 * float16 cannot hold although it holds both. So, as numpy.result_type does, floats go first.
 */
static inline DType
dtype_set_promote(DTypeSet set)
{
	DType promoted = DT_b8;

	for (int dtype = DTYPE_COUNT - 1; dtype >= 0; dtype--)
		if ((set & dtype_set_of((DType) dtype)) != 0)
			promoted = dtype_promote(promoted, (DType) dtype);
	return promoted;
}

static inline bool
check_row_shape(Context *cx, const Shape *expected, const Shape *row)
{
	if (shape_equal(expected, row))
		return true;
	error_set(cx, STATUS_DATA, "cannot aggregate tensors of shapes %s and %s",
			  shape_text(expected).text, shape_text(row).text);
	return FAIL_HINT(cx, "Rows do not broadcast. To treat each shape apart, GROUP BY shape(t).");
}
