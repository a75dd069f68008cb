/* Tensors from datums, wherever those lie. */
#pragma once

#include "pg/call.h"

/* The value in one aligned piece. If that is a copy, it is in `memory` and the caller's to free. */
struct varlena *flat_value(Context *cx, Datum datum, MemoryContext memory);

/* The Context holds any copy that had to be made. */
void open_datum(Context *cx, Datum datum, Tensor *tensor);

static inline Tensor
tensor_of_datum(Context *cx, Datum datum)
{
	Tensor tensor;

	open_datum(cx, datum, &tensor);
	return tensor;
}

/* Reads no more of a TOASTed value than its header; `data` is NULL. */
Tensor header_of_datum(Context *cx, Datum datum);

#define tensor_arg(cx, fcinfo, n) tensor_of_datum(cx, (fcinfo)->args[n].value)
#define header_arg(cx, fcinfo, n) header_of_datum(cx, (fcinfo)->args[n].value)

/* For a column that is scanned, once the work on this row is done. It uses fn_extra. */
void prefetch_next_arg(FunctionCallInfo fcinfo, int n);
