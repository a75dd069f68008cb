/* What every aggregate asks of its rows: one shape. */
#pragma once

#include "core/base/tensor.h"

static inline bool
check_row_shape(Context *cx, const Shape *expected, const Shape *row)
{
	if (shape_equal(expected, row))
		return true;
	error_set(cx, STATUS_DATA, "cannot aggregate tensors of shapes %s and %s",
			  shape_text(expected).text, shape_text(row).text);
	return FAIL_HINT(cx, "Rows do not broadcast. To treat each shape apart, GROUP BY shape(t).");
}
