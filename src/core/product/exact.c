/* What keeps a product of integers exact. */
#include "core/product/exact.h"

#define BLOCK 512

static bool
largest_magnitude(Context *cx, const Tensor *tensor, f64 *largest)
{
	f64 block[BLOCK];

	/* For the narrow dtypes, the range is a good enough bound and costs no pass. */
	*largest = dtype_size(tensor->dtype) <= 2 ? dtype_highest(tensor->dtype) + 1 : 0;
	for (size_t done = 0; dtype_size(tensor->dtype) > 2 && done < tensor->count; done += BLOCK)
	{
		size_t count = LESSER(BLOCK, tensor->count - done);

		TRY(context_continue(cx));
		kernels_cast(cx->host->kernels, block, DT_f64, tensor_at(tensor, done), tensor->dtype,
					 count);
		for (size_t i = 0; i < count; i++)
			*largest = GREATER(*largest, fabs(block[i]));
	}
	return true;
}

bool
exact_dtype(Context *cx, const Tensor *a, const Tensor *b, size_t depth, DType *computed)
{
	f64 left = 0;
	f64 right = 0;

	ASSERT(!dtype_is_float(a->dtype) && !dtype_is_float(b->dtype));
	TRY(largest_magnitude(cx, a, &left) && largest_magnitude(cx, b, &right));

	f64 bound = left * right * (f64) depth;

	*computed = bound <= 0x1p24 ? DT_f32 : bound < 0x1p53 ? DT_f64 : DT_i64;
	return true;
}

static inline __int128_t
integer_at(DType dtype, const void *data, ptrdiff_t index)
{
#define INTEGER_AT(T, unused) \
	case DT_##T:              \
		return ((const T *) data)[index];

	switch (dtype)
	{
		FOR_INTEGERS(INTEGER_AT, )
		default:
			return ((const b8 *) data)[index];
	}
}

bool
exact_dot(Context *cx, const char *what, const IntegerLine *a, const IntegerLine *b, size_t count,
		  size_t *work, i64 *out)
{
	__int128_t sum = 0;
	/* Times that the sum wrapped, so that terms which cancel are no error. */
	i64 wraps = 0;
	bool overflow = false;

	ASSERT(!dtype_is_float(a->dtype) && !dtype_is_float(b->dtype));
	for (ptrdiff_t i = 0; i < (ptrdiff_t) count; i++)
	{
		__int128_t term = 0;

		TRY(context_continue_at(cx, (*work)++));
		overflow |= __builtin_mul_overflow(integer_at(a->dtype, a->data, i * a->step),
										   integer_at(b->dtype, b->data, i * b->step), &term);
		if (__builtin_add_overflow(sum, term, &sum))
			wraps += term > 0 ? 1 : -1;
	}
	*out = (i64) sum;
	return (!overflow && wraps == 0 && sum == *out) ||
		   FAIL(cx, STATUS_RANGE, "%s is out of range for int64", what);
}

static bool
exact_element(const ProductJob *job, const Tile *at, size_t *work, i64 *out)
{
	const Factor *a = &job->product.a;
	const Factor *b = &job->product.b;
	IntegerLine row = {tile_address(a, &(Tile){.batch = at->batch, .row = at->row}), a->dtype,
					   a->transposed ? (ptrdiff_t) a->stride : 1};
	IntegerLine column = {tile_address(b, &(Tile){.batch = at->batch, .column = at->column}),
						  b->dtype, b->transposed ? 1 : (ptrdiff_t) b->stride};

	return exact_dot(job->cx, "matrix product", &row, &column, job->product.k, work, out);
}

bool
exact_multiply(const ProductJob *job)
{
	const Product *product = &job->product;
	size_t work = 0;

	ASSERT(job->result->dtype == DT_i64);
	for (size_t line = 0; line < product->batches * product->m; line++)
	{
		Tile row = {line / product->m, line % product->m, 0, 1, product->n};
		i64 *out = tile_result_address(job, &row);

		for (Tile at = row; at.column < product->n; at.column++)
			TRY(exact_element(job, &at, &work, &out[at.column]));
		TRY(tile_finish(job, &row, NULL));
	}
	return true;
}
