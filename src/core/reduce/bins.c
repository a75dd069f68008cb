/* Sorting elements into bins. */
#include "core/reduce/bins.h"

#include "core/base/convert.h"
#include "core/base/element_text.h"
#include "core/reduce/sort_key.h"

/* Edges as sort keys of a 64-bit dtype, rising. */
typedef struct Edges
{
	DType dtype;
	size_t count;
	u64 *keys;
} Edges;

/* For each of `count` elements from `start` on, how many edges are not above it. */
static bool
place_block(Context *cx, const Stream *stream, const Edges *edges, size_t start, size_t count,
			u64 *places)
{
	Ordering ordering = ordering_of(edges->dtype, false);
	Element buffer[STREAM_BLOCK];
	const void *data = NULL;

	TRY(context_continue(cx) && stream_read(cx, stream, start, count, buffer, &data));
	kernels_cast(cx->host->kernels, places, edges->dtype, data, stream->tensor.dtype, count);
	for (size_t i = 0; i < count; i++)
	{
		u64 key = key_of_bits(&ordering, places[i]);
		size_t place = 0;
		size_t left = edges->count;

		for (; left > 1; left -= left / 2)
			place += edges->keys[place + left / 2 - 1] <= key ? left / 2 : 0;
		places[i] = place + (left == 1 && edges->keys[place] <= key);
	}
	return true;
}

static bool
read_edges(Context *cx, const Tensor *given, Edges *edges, bool *falling)
{
	Ordering ordering = ordering_of(edges->dtype, false);
	size_t count = given->count;
	bool rising = true;
	Tensor wide;

	if (given->shape.rank != 1)
		return FAIL(cx, STATUS_DATA, "edges must have one axis, not shape %s",
					shape_text(&given->shape).text);
	TRY(tensor_convert(cx, given, edges->dtype, CAST_ROUND, &wide));
	TRY(ALLOCATE(cx, edges->keys, count));
	edges->count = count;
	*falling =
		count > 0 && key_at(&ordering, wide.data, 0) > key_at(&ordering, wide.data, count - 1);
	for (size_t i = 0; rising && i < count; i++)
	{
		u64 key = key_at(&ordering, wide.data, *falling ? count - 1 - i : i);

		TRY(context_continue_at(cx, i));
		edges->keys[i] = key;
		rising = (i == 0 || edges->keys[i - 1] <= key) &&
				 (edges->dtype != DT_f64 || key != ordering.last);
	}
	return rising || FAIL(cx, STATUS_PARAMETER, "edges must be in order, and cannot be NaN");
}

bool
stream_bucketize(Context *cx, const Stream *stream, const Tensor *given, Tensor *result)
{
	DType common = dtype_promote(stream->tensor.dtype, given->dtype);
	Edges edges = {.dtype = dtype_is_float(common) ? DT_f64 : dtype_summed(common)};
	bool falling = false;

	TRY(read_edges(cx, given, &edges, &falling));
	TRY(tensor_new(cx, DT_i64, &stream->tensor.shape, result));
	for (size_t done = 0; done < result->count; done += STREAM_BLOCK)
	{
		size_t count = LESSER(STREAM_BLOCK, result->count - done);
		u64 *places = tensor_at(result, done);

		TRY(place_block(cx, stream, &edges, done, count, places));
		for (size_t i = 0; falling && i < count; i++)
			places[i] = edges.count - places[i];
	}
	return true;
}

/* As in any comparison, an edge is first rounded to a float tensor's dtype if that can hold it. */
static bool
space_edges(Context *cx, DType dtype, size_t bins, f64 low, f64 high, Edges *edges)
{
	const Kernels *kernels = cx->host->kernels;
	Ordering ordering = ordering_of(DT_f64, false);
	/* Halved, if the width of the range would overflow. */
	f64 unit = isinf(high - low) ? 2 : 1;
	f64 step = (high / unit - low / unit) / (f64) bins;

	*edges = (Edges){DT_f64, bins + 1, NULL};
	TRY(ALLOCATE(cx, edges->keys, edges->count));
	for (size_t i = 0; i <= bins; i++)
	{
		Element edge = {.as_f64 = i < bins ? ((f64) i * step + low / unit) * unit : high};
		Element rounded;

		TRY(context_continue_at(cx, i));
		if (dtype != DT_f64 && kernels_cast(kernels, &rounded, dtype, &edge, DT_f64, 1) == 0)
			kernels_cast(kernels, &edge, DT_f64, &rounded, dtype, 1);
		/* The last bin includes its upper edge. */
		edges->keys[i] = key_of_bits(&ordering, edge.as_u64) + (i == bins);
	}
	return true;
}

bool
stream_histogram(Context *cx, const Stream *stream, i32 bins, f64 low, f64 high, Tensor *result)
{
	f64 margin = low == high ? 0.5 : 0;
	u64 places[STREAM_BLOCK];
	Edges edges;

	if (bins < 1)
		return FAIL(cx, STATUS_PARAMETER, "a histogram needs at least one bin, not %d", bins);
	if (!isfinite(low) || !isfinite(high) || low > high)
		return FAIL(cx, STATUS_PARAMETER, "histogram range from %s to %s is not finite and rising",
					element_text(cx->host, DT_f64, &low).text,
					element_text(cx->host, DT_f64, &high).text);
	TRY(tensor_filled(cx, DT_i64, &(Shape){1, {bins}}, &(Element){.as_i64 = 0}, result));
	TRY(space_edges(cx, dtype_real(stream->tensor.dtype), result->count, low - margin,
					high + margin, &edges));
	for (size_t done = 0; done < stream->tensor.count; done += STREAM_BLOCK)
	{
		size_t count = LESSER(STREAM_BLOCK, stream->tensor.count - done);

		TRY(place_block(cx, stream, &edges, done, count, places));
		for (size_t i = 0; i < count; i++)
			if (places[i] - 1 < result->count)
				((i64 *) result->data)[places[i] - 1]++;
	}
	return true;
}
