/* Asking a tensor about itself. */
#include "pg/arguments.h"
#include "pg/storage/fetch.h"
#include "pg/storage/partial.h"

#include "core/formats/text.h"

#include "mb/pg_wchar.h"
#include "utils/builtins.h"

ENTRY_POINT(tensor_dtype)
{
	BEGIN_CALL(cx);

	return end_call(cx, CStringGetTextDatum(dtype_name(header_arg(cx, fcinfo, 0).dtype)));
}

ENTRY_POINT(tensor_shape)
{
	BEGIN_CALL(cx);
	Shape shape = header_arg(cx, fcinfo, 0).shape;

	return end_call(cx, shape_datum(&shape));
}

ENTRY_POINT(tensor_ndim)
{
	BEGIN_CALL(cx);

	return end_call(cx, Int32GetDatum(header_arg(cx, fcinfo, 0).shape.rank));
}

/* size(t) and size(t, axis) */
ENTRY_POINT(tensor_size)
{
	BEGIN_CALL(cx);
	Tensor header = header_arg(cx, fcinfo, 0);

	if (PG_NARGS() == 1)
		return end_call(cx, Int32GetDatum((int32) header.count));
	return end_call(
		cx, Int32GetDatum(header.shape.lengths[axis_arg(cx, fcinfo, 1, header.shape.rank)]));
}

ENTRY_POINT(tensor_describe)
{
	BEGIN_CALL(cx);
	Tensor tensor = tensor_arg(cx, fcinfo, 0);
	char *line = NULL;

	CHECK(text_describe(cx, &tensor, &line));
	return end_call(cx, CStringGetTextDatum(line));
}

ENTRY_POINT(tensor_pretty)
{
	BEGIN_CALL(cx);
	PartialTensor source = partial_open(cx, PG_GETARG_DATUM(0));
	char *grid = NULL;

	CHECK(text_pretty(cx, &source.tensor, &source, &grid));
	return end_call(cx, CStringGetTextDatum(grid));
}

ENTRY_POINT(tensor_plot)
{
	BEGIN_CALL(cx);
	Tensor tensor = tensor_arg(cx, fcinfo, 0);
	char *picture = NULL;

	CHECK(text_plot(cx, &tensor, PG_GETARG_INT32(1), GetDatabaseEncoding() == PG_UTF8, &picture));
	return end_call(cx, CStringGetTextDatum(picture));
}
