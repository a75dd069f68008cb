/* Sorting elements into bins. */
#include "core/base/convert.h"
#include "core/base/element_text.h"
#include "core/base/integers.h"
#include "core/executor/stream.h"
#include "core/ops/reduce/sort_key.h"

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

/* The sort keys of `count` elements from `start` on. */
static bool
read_keys(Context *cx, const Stream *stream, const Edges *edges, size_t start, size_t count,
		  u64 *keys)
{
	const Ordering ordering = edges->ordering;
	Element buffer[STREAM_BLOCK];
	const void *data = NULL;

	TRY(context_continue(cx) && stream_read(cx, stream, start, count, buffer, &data));
	kernels_cast(cx->host->kernels, keys, edges->dtype, data, stream->tensor->dtype, count);
	for (size_t i = 0; i < count; i++)
		keys[i] = key_of_bits(&ordering, keys[i]);
	return true;
}

/* How many of `count` rising edges are not above the key. */
static inline size_t
place_among(const u64 *edges, size_t count, u64 key)
{
	size_t place = 0;
	size_t left = count;

	for (; left > 1; left -= left / 2)
		place += edges[place + left / 2 - 1] <= key ? left / 2 : 0;
	return place + (left == 1 && edges[place] <= key);
}

/* Where one row of bucketize's edges lies among the keys of all the rows. */
typedef struct EdgeRow
{
	u32 first;
	u32 count;
	bool is_falling;
} EdgeRow;

/* Appends the `count` edges at `data`, in rising order. */
static bool
read_edge_row(Context *cx, DType dtype, const void *data, size_t count, Edges *edges, EdgeRow *row)
{
	long double previous = -INFINITY;

	row->first = (u32) edges->count;
	row->is_falling =
		count > 0 && element_value(dtype, data, 0) > element_value(dtype, data, count - 1);
	for (size_t i = 0; i < count; i++)
	{
		long double edge = element_value(dtype, data, row->is_falling ? count - 1 - i : i);

		TRY(context_continue_at(cx, i));
		if (!(edge >= previous))
			return FAIL(cx, STATUS_PARAMETER, "edges must be in order, and cannot be NaN");
		edges_append(edges, edge, false);
		previous = edge;
	}
	row->count = (u32) edges->count - row->first;
	return true;
}

static bool
infer_bucketize(Context *cx, const Call *call, Operand *result)
{
	const Shape *shape = &result->tensor.shape;
	const Shape *edges = &call->args[1]->tensor.shape;

	result->tensor.dtype = DT_i64;
	if (edges->rank == 1 || (edges->rank == 2 && shape->rank > 0 &&
							 edges->lengths[0] == shape->lengths[shape->rank - 1]))
		return true;
	error_set(cx, STATUS_DATA, "edges of shape %s do not fit shape %s", shape_text(edges).text,
			  shape_text(shape).text);
	return FAIL_HINT(cx, "Give one vector of edges, or a row for each element of the last axis.");
}

static bool
run_bucketize(Context *cx, const Call *call, Tensor *result)
{
	const Tensor *given = &call->args[1]->tensor;
	size_t row_length = (size_t) given->shape.lengths[given->shape.rank - 1];
	size_t row_count = given->count > 0 ? given->count / row_length : 1;
	Tensor batch;
	Stream stream = call_stream(call, &batch);
	EdgeRow *rows = NULL;
	Edges edges;

	/* A matrix with no rows has no edges to read. */
	row_length = LESSER(row_length, given->count);
	TRY(edges_start(cx, stream.tensor->dtype, given->count, &edges) &&
		ALLOCATE(cx, rows, row_count));
	for (size_t i = 0; i < row_count; i++)
		TRY(context_continue(cx) &&
			read_edge_row(cx, given->dtype, tensor_at(given, i * row_length), row_length, &edges,
						  &rows[i]));
	TRY(tensor_allocate(cx, result));
	for (size_t done = 0, next = 0; done < result->count; done += STREAM_BLOCK)
	{
		size_t count = LESSER(STREAM_BLOCK, result->count - done);
		u64 *places = tensor_at(result, done);

		TRY(read_keys(cx, &stream, &edges, done, count, places));
		for (size_t i = 0; i < count; i++, next = next + 1 < row_count ? next + 1 : 0)
		{
			size_t place = place_among(edges.keys + rows[next].first, rows[next].count, places[i]);

			places[i] = rows[next].is_falling ? row_length - place : place;
		}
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

/* An end of a histogram's range. A long double holds any 64-bit integer exactly. */
static long double
exact_end(const Number *end)
{
	if (!end->integer || end->beyond)
		return end->real;
	return end->negative ? -(long double) end->whole : (long double) end->whole;
}

static bool
space_edges(Context *cx, DType dtype, size_t bins, const Number *from, const Number *to,
			Edges *edges)
{
	f64 low = from->real;
	f64 high = to->real;
	f64 magnitude = GREATER(fabs(low), fabs(high));

	ASSERT(bins > 0 && low <= high);
	TRY(edges_start(cx, dtype, bins + 1, edges));
	/* Where float64 has few digits left for an edge's fraction, it could misplace an integer. */
	if (!dtype_is_float(dtype) && magnitude > 0x1p32 && magnitude < 0x1p90 && low == floor(low) &&
		high == floor(high))
	{
		__int128 first = (__int128) exact_end(from);
		__int128 last = (__int128) exact_end(to);

		return space_integer_edges(cx, bins, 2 * first - (first == last),
								   2 * last + (first == last), edges);
	}

	f64 margin = low == high ? 0.5 : 0;

	return space_float_edges(cx, dtype_real(dtype), bins, low - margin, high + margin, edges);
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
	Tensor batch;
	Stream stream = call_stream(call, &batch);
	const Number *low = &call->args[2]->number;
	const Number *high = &call->args[3]->number;
	u64 keys[STREAM_BLOCK];
	Edges edges;

	if (!isfinite(low->real) || !isfinite(high->real) || exact_end(low) > exact_end(high))
		return FAIL(cx, STATUS_PARAMETER, "histogram range from %s to %s is not finite and rising",
					element_text(cx->host, DT_f64, &low->real).text,
					element_text(cx->host, DT_f64, &high->real).text);
	TRY(tensor_filled(cx, DT_i64, &result->shape, &(Element){.as_i64 = 0}, result));
	TRY(space_edges(cx, stream.tensor->dtype, result->count, low, high, &edges));
	for (size_t done = 0; done < stream.tensor->count; done += STREAM_BLOCK)
	{
		size_t count = LESSER(STREAM_BLOCK, stream.tensor->count - done);

		TRY(read_keys(cx, &stream, &edges, done, count, keys));
		for (size_t i = 0; i < count; i++)
		{
			size_t bin = place_among(edges.keys, edges.count, keys[i]) - 1;

			if (bin < result->count)
				((i64 *) result->data)[bin]++;
		}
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
