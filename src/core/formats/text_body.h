/* Reading the body of a tensor's text: nested lists of items, or one item. */
#pragma once

#include "core/formats/scanner.h"

/*
 * With DT_NONE the dtype is worked out from the items, and is `float_dtype` if they are not all
 * booleans or integers. Whole numbers such as 1.0 count as integers beside one that float64 rounds.
 */
bool text_read_body(Scanner *in, DType dtype, DType float_dtype, Tensor *result);
