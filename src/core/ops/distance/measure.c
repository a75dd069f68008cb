/* Measuring many rows, and the slower ways of measuring between two vectors. */
#include "core/ops/distance/measure.h"

#include "scalar/split_integer.h"

/* A float64 holds every integer of this many bits. */
#define EXACT_BITS 53

/*
 * Makes `*vector` one of float64 in `buffer`, unless it has integers that might be rounded. For a
 * vector of integers, returns a number of bits n such that no magnitude is above 2^n.
 */
static int
widen_if_exact(const Context *cx, Vector *vector, size_t count, f64 *buffer)
{
	int bits = 8 * (int) dtype_size(vector->dtype);

	if (!dtype_exceeds_f64(vector->dtype))
	{
		*vector = widened(cx, *vector, count, buffer);
		return bits;
	}
	bits = cx->host->kernels->distances->widen_integers(buffer, vector->data, count,
														vector->dtype == DT_i64);
	if (bits <= MAX_WIDENED_BITS)
		*vector = (Vector){DT_f64, buffer};
	return bits;
}

/* The integer high * 2^128 + low. */
typedef struct WideSum
{
	unsigned __int128 low;
	i64 high;
} WideSum;

static inline void
wide_sum_add(WideSum *sum, unsigned __int128 term, bool is_signed)
{
	sum->low += term;
	sum->high += (sum->low < term) - (is_signed && (__int128) term < 0);
}

/* Adds the products of one block of integers. */
static void
add_exact_products(const Context *cx, Vector a, Vector b, size_t count, WideSum *sum)
{
	f64 buffers[2][DISTANCE_BLOCK];
	Vector vectors[2] = {a, b};
	int sum_bits = 64 - __builtin_clzll(count);

	for (int side = 0; side < 2; side++)
		sum_bits += widen_if_exact(cx, &vectors[side], count, buffers[side]);
	if (sum_bits <= EXACT_BITS)
	{
		DistanceKernel kernel = kernel_for(cx, METRIC_INNER, DT_f64, DT_f64);

		wide_sum_add(
			sum, (unsigned __int128) (i64) kernel(vectors[0].data, vectors[1].data, count).terms,
			true);
		return;
	}

	const DType dtypes[2] = {dtype_summed(a.dtype), dtype_summed(b.dtype)};
	const Element *elements[2] = {a.data, b.data};
	WideSum total = *sum;

	for (int side = 0; side < 2; side++)
	{
		DType dtype = side == 0 ? a.dtype : b.dtype;

		if (dtype == dtypes[side])
			continue;
		kernels_cast(cx->host->kernels, buffers[side], dtypes[side], elements[side], dtype, count);
		elements[side] = (const Element *) buffers[side];
	}
	if (dtypes[0] == DT_i64 && dtypes[1] == DT_i64)
		for (size_t i = 0; i < count; i++)
			wide_sum_add(
				&total,
				(unsigned __int128) ((__int128) elements[0][i].as_i64 * elements[1][i].as_i64),
				true);
	else
		for (size_t i = 0; i < count; i++)
			/* Only the product of two uint64 can have its top bit set and not be negative. */
			wide_sum_add(&total,
						 (unsigned __int128) integer_value(dtypes[0], elements[0][i]) *
							 (unsigned __int128) integer_value(dtypes[1], elements[1][i]),
						 dtypes[0] != dtypes[1]);
	*sum = total;
}

/* The inner product of two vectors of integers, summed exactly and then rounded. */
static bool
exact_inner_product(Context *cx, Vector a, Vector b, size_t length, f64 *inner)
{
	WideSum sum = {0};

	for (size_t done = 0; done < length; done += DISTANCE_BLOCK)
	{
		TRY(context_continue(cx));
		add_exact_products(cx, vector_from(a, done), vector_from(b, done),
						   LESSER(DISTANCE_BLOCK, length - done), &sum);
	}
	*inner = (f64) (sum.high + ((__int128) sum.low < 0)) * 0x1p128 + (f64) (__int128) sum.low;
	return true;
}

/* For a vector of float64 or of 64-bit integers. */
static inline SplitInteger
split_at(Vector vector, size_t i)
{
	Element x = ((const Element *) vector.data)[i];

	return vector.dtype == DT_f64 ? (SplitInteger){x.as_f64, 0}
								  : split_integer(x.as_u64, vector.dtype == DT_i64);
}

/* Subtracts before it rounds. The distance from the differences to 0 is that from a to b. */
static DistanceSums
sum_differences(Context *cx, Metric metric, Vector a, Vector b, size_t count,
				f64 buffers[2][DISTANCE_BLOCK])
{
	(void) widen_if_exact(cx, &a, count, buffers[0]);
	(void) widen_if_exact(cx, &b, count, buffers[1]);
	if (a.dtype == DT_f64 && b.dtype == DT_f64)
		return kernel_for(cx, metric, DT_f64, DT_f64)(a.data, b.data, count);
	for (size_t i = 0; i < count; i++)
	{
		SplitInteger x = split_at(a, i);
		SplitInteger y = split_at(b, i);

		buffers[0][i] = (x.high - y.high) + (x.low - y.low);
		buffers[1][i] = 0;
	}
	return kernel_for(cx, metric, DT_f64, DT_f64)(buffers[0], buffers[1], count);
}

static DistanceSums
sum_block(Context *cx, Metric metric, Vector a, Vector b, size_t count)
{
	f64 buffers[2][DISTANCE_BLOCK];

	ASSERT(count <= DISTANCE_BLOCK);
	if ((metric == METRIC_L1 || metric == METRIC_L2) &&
		(dtype_exceeds_f64(a.dtype) || dtype_exceeds_f64(b.dtype)))
		return sum_differences(cx, metric, a, b, count, buffers);
	/* This is quicker than the cast that large integers need. */
	if (dtype_exceeds_f64(a.dtype))
		(void) widen_if_exact(cx, &a, count, buffers[0]);
	if (dtype_exceeds_f64(b.dtype))
		(void) widen_if_exact(cx, &b, count, buffers[1]);
	if (kernel_for(cx, metric, a.dtype, b.dtype) == NULL)
		b = widened(cx, b, count, buffers[1]);
	if (kernel_for(cx, metric, a.dtype, b.dtype) == NULL)
		a = widened(cx, a, count, buffers[0]);
	return kernel_for(cx, metric, a.dtype, b.dtype)(a.data, b.data, count);
}

bool
sum_blocks(Context *cx, Metric metric, Vector a, Vector b, size_t length, DistanceSums *sums)
{
	*sums = (DistanceSums){0};
	if (metric == METRIC_INNER && !dtype_is_float(a.dtype) && !dtype_is_float(b.dtype) &&
		(dtype_exceeds_f64(a.dtype) || dtype_exceeds_f64(b.dtype)))
		return exact_inner_product(cx, a, b, length, &sums->terms);
	for (size_t done = 0; done < length; done += DISTANCE_BLOCK)
	{
		TRY(context_continue(cx));

		DistanceSums block = sum_block(cx, metric, vector_from(a, done), vector_from(b, done),
									   LESSER(DISTANCE_BLOCK, length - done));

		sums->terms += block.terms;
		sums->squares += block.squares;
	}
	return true;
}

/* The two numbers at position `i` whose squares are summed. */
static void
read_pair(Metric metric, Vector a, Vector b, size_t i, f64 *pair)
{
	f64 x = (f64) element_value(a.dtype, a.data, i);
	f64 y = (f64) element_value(b.dtype, b.data, i);

	pair[0] = metric == METRIC_L2 ? x - y : x;
	pair[1] = metric == METRIC_L2 ? 0 : y;
}

bool
measure_scaled(const Measurement *measurement, Vector a, Vector b, f64 *distance)
{
	f64 pair[2];
	f64 largest[2] = {0};
	f64 squares[2] = {0};
	int exponents[2] = {0};
	f64 inner = 0;

	for (size_t i = 0; i < measurement->length; i++)
	{
		TRY(context_continue_at(measurement->cx, i));
		read_pair(measurement->metric, a, b, i, pair);
		for (int side = 0; side < 2; side++)
			largest[side] = GREATER(fabs(pair[side]), largest[side]);
	}
	/* Scaling does nothing for zeros or an infinity, so the first answer stands. */
	if (largest[0] == 0 || isinf(largest[0]) || isinf(largest[1]))
		return true;
	for (int side = 0; side < 2; side++)
		(void) frexp(largest[side], &exponents[side]);
	for (size_t i = 0; i < measurement->length; i++)
	{
		TRY(context_continue_at(measurement->cx, i));
		read_pair(measurement->metric, a, b, i, pair);
		for (int side = 0; side < 2; side++)
		{
			pair[side] = ldexp(pair[side], -exponents[side]);
			squares[side] += pair[side] * pair[side];
		}
		inner += pair[0] * pair[1];
	}
	if (measurement->metric == METRIC_L2)
		*distance = ldexp(sqrt(squares[0]), exponents[0]);
	else if (measurement->metric == METRIC_INNER)
		*distance = ldexp(inner, exponents[0] + exponents[1]);
	else
		*distance = cosine_distance(inner, squares[0], squares[1]);
	return true;
}

bool
measure_rows(const Measurement *given, Vector rows, size_t count, Vector query, f64 query_squares,
			 f64 *distances)
{
	const Measurement measurement = *given;
	size_t length = measurement.length;
	DistanceSums sums[ROWS_PER_STEP];

	ASSERT(count <= ROWS_PER_STEP);
	TRY(context_continue(measurement.cx));
	if (measurement.metric == METRIC_HAMMING && length <= DISTANCE_BLOCK)
	{
		measurement.cx->host->kernels->distances->hamming_rows(distances, query.data, rows.data,
															   count, length);
		return true;
	}
	/* All the sums come first, so that the processor can overlap them. */
	for (size_t i = 0; i < count; i++)
		TRY(sum_terms(measurement.cx, measurement.metric, vector_from(rows, i * length), query,
					  length, &sums[i]));
	for (size_t i = 0; i < count; i++)
		if (!finish_distance(&measurement, sums[i].terms, sums[i].squares, query_squares,
							 &distances[i]))
			TRY(measure_scaled(given, vector_from(rows, i * length), query, &distances[i]));
	return true;
}

bool
fail_hamming_dtypes(Context *cx, DType a, DType b)
{
	error_set(cx, STATUS_PARAMETER, "cannot count the differing bits of %s and %s", dtype_name(a),
			  dtype_name(b));
	error_detail(cx, "The Hamming distance takes two uint8 tensors or two bool tensors.");
	return FAIL_HINT(cx, "Write a constant as 'uint8:[...]', or make bits with packbits().");
}
