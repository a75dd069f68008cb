/* Sorting elements into bins. */
#include "core/base/convert.h"
#include "core/base/element_text.h"
#include "core/base/integers.h"
#include "core/executor/stream.h"
#include "core/reduce/sort_key.h"

/*
 * Rising edges, as sort keys of a 64-bit dtype that holds every element exactly. Each edge is
 * rounded up to that dtype, which changes its order with no element. An edge that is above every
 * value of the dtype is left out.
 */
typedef struct Edges
{
	DType dtype;
	size_t count;
	u64 *keys;
	/* Of `dtype`. */
	Ordering ordering;
} Edges;

/* No edges yet, and room for `most`. */
static bool
edges_start(Context *cx, DType elements, size_t most, Edges *edges)
{
	DType dtype = dtype_is_float(elements) ? DT_f64 : dtype_summed(elements);

	*edges = (Edges){.dtype = dtype, .ordering = ordering_of(dtype, false)};
	return ALLOCATE(cx, edges->keys, most);
}

/* `edge` is a value of some dtype, not NaN. With `closes_bin`, it counts as just above itself. */
static void
edges_append(Edges *edges, long double edge, bool closes_bin)
{
	if (edges->dtype == DT_f64)
	{
		Element nearest = {.as_f64 = (f64) edge};
		bool is_below = nearest.as_f64 < edge || closes_bin;

		edges->keys[edges->count++] = key_of_bits(&edges->ordering, nearest.as_u64) + is_below;
		return;
	}

	/* An integer's key is its distance from the least value of its dtype. */
	long double bounded = LESSER(GREATER(edge, -0x1p65L), 0x1p65L);
	__int128 whole = (__int128) bounded;
	long double fraction = bounded - (long double) whole;
	__int128 key = whole + (fraction > 0 || (fraction == 0 && closes_bin)) + edges->ordering.sign;

	if (key <= UINT64_MAX)
		edges->keys[edges->count++] = (u64) GREATER(key, 0);
}

/* For each of `count` elements from `start` on, how many edges are not above it. */
static bool
place_block(Context *cx, const Stream *stream, const Edges *edges, size_t start, size_t count,
			u64 *places)
{
	const Ordering ordering = edges->ordering;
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
read_edges(Context *cx, DType elements, const Tensor *given, Edges *edges, bool *falling)
{
	size_t count = given->count;
	long double previous = -INFINITY;

	if (given->shape.rank != 1)
		return FAIL(cx, STATUS_DATA, "edges must have one axis, not shape %s",
					shape_text(&given->shape).text);
	TRY(edges_start(cx, elements, count, edges));
	*falling = count > 0 && element_value(given->dtype, given->data, 0) >
								element_value(given->dtype, given->data, count - 1);
	for (size_t i = 0; i < count; i++)
	{
		long double edge = element_value(given->dtype, given->data, *falling ? count - 1 - i : i);

		TRY(context_continue_at(cx, i));
		if (!(edge >= previous))
			return FAIL(cx, STATUS_PARAMETER, "edges must be in order, and cannot be NaN");
		edges_append(edges, edge, false);
		previous = edge;
	}
	return true;
}

static bool
infer_bucketize(Context *cx, const Call *call, Operand *result)
{
	result->tensor.dtype = DT_i64;
	return true;
}

static bool
run_bucketize(Context *cx, const Call *call, Tensor *result)
{
	const Tensor *given = &call->args[1]->tensor;
	Stream stream = call_stream(call);
	Edges edges;
	bool falling = false;

	TRY(read_edges(cx, stream.tensor.dtype, given, &edges, &falling));
	TRY(tensor_allocate(cx, result));
	for (size_t done = 0; done < result->count; done += STREAM_BLOCK)
	{
		size_t count = LESSER(STREAM_BLOCK, result->count - done);
		u64 *places = tensor_at(result, done);

		TRY(place_block(cx, &stream, &edges, done, count, places));
		for (size_t i = 0; falling && i < count; i++)
			places[i] = given->count - places[i];
	}
	return true;
}

/* As numpy.digitize: each element's place among edges that rise or fall. */
OPERATOR(bucketize) = {
	.name = "bucketize",
	.kind = OPERATOR_REDUCTION,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(edges, TENSOR)),
	.cost = 50,
	.infer = infer_bucketize,
	.run = run_bucketize,
	.batch = run_bucketize,
};

/* As in any comparison, an edge is first rounded to a float tensor's dtype if that can hold it. */
static bool
space_float_edges(Context *cx, DType dtype, size_t bins, f64 low, f64 high, Edges *edges)
{
	const Kernels *kernels = cx->host->kernels;
	/* Work in units in which the width does not overflow and the step does not underflow. */
	f64 unit = isinf(high - low) ? 2 : high > low && high - low < 0x1p-900 ? 0x1p-100 : 1;
	f64 step = (high / unit - low / unit) / (f64) bins;

	for (size_t i = 0; i <= bins; i++)
	{
		Element edge = {.as_f64 = i < bins ? ((f64) i * step + low / unit) * unit : high};
		Element rounded;

		TRY(context_continue_at(cx, i));
		if (dtype != DT_f64 && kernels_cast(kernels, &rounded, dtype, &edge, DT_f64, 1) == 0)
			kernels_cast(kernels, &edge, DT_f64, &rounded, dtype, 1);
		edges_append(edges, edge.as_f64, i == bins);
	}
	return true;
}

/* Exact edges for integers. The range is given in halves, since it may be widened by 0.5. */
static bool
space_integer_edges(Context *cx, size_t bins, __int128 twice_low, __int128 twice_high, Edges *edges)
{
	__int128 count = bins;

	for (__int128 i = 0; i < count; i++)
	{
		__int128 numerator = twice_low * (count - i) + twice_high * i;

		TRY(context_continue_at(cx, (size_t) i));
		edges_append(edges, (long double) -floor_quotient(-numerator, 2 * count), false);
	}
	edges_append(edges, (long double) floor_quotient(twice_high, 2), true);
	return true;
}

static bool
space_edges(Context *cx, DType dtype, size_t bins, f64 low, f64 high, Edges *edges)
{
	int is_point = low == high ? 1 : 0;
	f64 magnitude = GREATER(fabs(low), fabs(high));

	TRY(edges_start(cx, dtype, bins + 1, edges));
	/* Where float64 has few digits left for an edge's fraction, it could misplace an integer. */
	if (!dtype_is_float(dtype) && magnitude > 0x1p32 && magnitude < 0x1p90 && low == floor(low) &&
		high == floor(high))
		return space_integer_edges(cx, bins, 2 * (__int128) low - is_point,
								   2 * (__int128) high + is_point, edges);
	return space_float_edges(cx, dtype_real(dtype), bins, low - 0.5 * is_point,
							 high + 0.5 * is_point, edges);
}

static bool
infer_histogram(Context *cx, const Call *call, Operand *result)
{
	i32 bins = option_i32(call->args[1], 0);

	result->tensor.dtype = DT_i64;
	result->tensor.shape = (Shape){1, {bins}};
	return bins >= 1 ||
		   FAIL(cx, STATUS_PARAMETER, "a histogram needs at least one bin, not %d", bins);
}

static bool
run_histogram(Context *cx, const Call *call, Tensor *result)
{
	Stream stream = call_stream(call);
	f64 low = call->args[2]->number.real;
	f64 high = call->args[3]->number.real;
	u64 places[STREAM_BLOCK];
	Edges edges;

	if (!isfinite(low) || !isfinite(high) || low > high)
		return FAIL(cx, STATUS_PARAMETER, "histogram range from %s to %s is not finite and rising",
					element_text(cx->host, DT_f64, &low).text,
					element_text(cx->host, DT_f64, &high).text);
	TRY(tensor_filled(cx, DT_i64, &result->shape, &(Element){.as_i64 = 0}, result));
	TRY(space_edges(cx, stream.tensor.dtype, result->count, low, high, &edges));
	for (size_t done = 0; done < stream.tensor.count; done += STREAM_BLOCK)
	{
		size_t count = LESSER(STREAM_BLOCK, stream.tensor.count - done);

		TRY(place_block(cx, &stream, &edges, done, count, places));
		for (size_t i = 0; i < count; i++)
			if (places[i] - 1 < result->count)
				((i64 *) result->data)[places[i] - 1]++;
	}
	return true;
}

/* Counts in equal bins from `low` to `high`, the last of which includes `high`. */
OPERATOR(histogram) = {
	.name = "histogram",
	.kind = OPERATOR_REDUCTION,
	PARAMETERS(PARAMETER(t, TENSOR), PARAMETER(bins, INTEGER), PARAMETER(low, NUMBER),
			   PARAMETER(high, NUMBER)),
	.cost = 50,
	.infer = infer_histogram,
	.run = run_histogram,
};
