/* Sorting elements into bins. */
#include "pg/functions/fused.h"

#include "core/reduce/bins.h"

/* bucketize(t, edges) */
ENTRY_POINT(tensor_bucketize)
{
	BEGIN_CALL(cx);
	Stream storage;
	const Stream *stream = stream_arg(cx, fcinfo, &storage);
	Tensor edges = tensor_arg(cx, fcinfo, 1);
	Tensor result;

	CHECK(stream_bucketize(cx, stream, &edges, &result));
	return tensor_result(cx, &result);
}

/* histogram(t, bins, low, high) */
ENTRY_POINT(tensor_histogram)
{
	BEGIN_CALL(cx);
	Stream storage;
	const Stream *stream = stream_arg(cx, fcinfo, &storage);
	Tensor result;

	CHECK(stream_histogram(cx, stream, PG_GETARG_INT32(1), PG_GETARG_FLOAT8(2), PG_GETARG_FLOAT8(3),
						   &result));
	return tensor_result(cx, &result);
}
