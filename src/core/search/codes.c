/* Making the codes of vectors, and choosing the centre and scales to make them with. */
#include "core/search/codes.h"

#include "kernels/cache_line.h"
#include "scalar/half.h"

#define MAX_SLICE_ELEMENTS 2048
/* Between these, the product of two norms neither overflows nor loses anything to underflow. */
#define LEAST_SQUARES 0x1p-800
#define GREATEST_SQUARES 0x1p800
#define LEAST_STEP 0x1p-100F
/* Each variance is drawn towards the mean one, as if by this many more rows. None is then 0. */
#define PRIOR_ROWS 8

CodeShape
code_shape(size_t length)
{
	size_t units = GREATER((length + CODE_UNIT - 1) / CODE_UNIT, 1);
	size_t slices = (units * CODE_UNIT + MAX_SLICE_ELEMENTS - 1) / MAX_SLICE_ELEMENTS;
	size_t slice_elements = (units + slices - 1) / slices * CODE_UNIT;

	ASSERT(length <= MAX_CODED_LENGTH);
	return (CodeShape){length, slices * slice_elements, slices, slice_elements / 2};
}

bool
coder_create(Context *cx, void *pool, size_t length, Coder **coder)
{
	CodeShape shape = code_shape(length);
	size_t count = shape.padded;
	size_t bytes = sizeof(Coder) + CACHE_LINE + count * (4 * sizeof(f64) + 4 * sizeof(f32) + 2);
	Coder *made = context_allocate_in(cx, pool, bytes);

	TRY(made != NULL);
	memset(made, 0, bytes);
	made->shape = shape;
	made->wide_center = line_start(made + 1);
	made->sums = made->wide_center + count;
	made->squares = made->sums + count;
	made->wide_row = made->squares + count;
	made->centering = (f32 *) (made->wide_row + count);
	made->inverses = made->centering + 2 * count;
	made->residual = made->inverses + count;
	made->bytes = (u8 *) (made->residual + count);
	*coder = made;
	return true;
}

static bool
is_all_zeros(Vector vector, size_t length)
{
	for (size_t i = 0; vector.dtype == DT_f64 && i < length; i++)
		TRY(((const f64 *) vector.data)[i] == 0);
	return true;
}

bool
norm_for_coding(Context *cx, Vector *vector, size_t length, f64 *buffer, f64 *norm)
{
	DistanceSums sums;

	if (cx->host->kernels->distances->screening->recenter[vector->dtype] == NULL)
		*vector = widened(cx, *vector, length, buffer);
	TRY(sum_terms(cx, METRIC_INNER, *vector, *vector, length, &sums));
	*norm = sqrt(sums.terms);
	if (sums.terms > GREATEST_SQUARES ||
		(sums.terms < LEAST_SQUARES && !is_all_zeros(*vector, length)))
		*norm = NORM_WITHOUT_CODE;
	return true;
}

static inline void
sample_element(Coder *coder, size_t i, f64 value)
{
	coder->sums[i] += value;
	coder->squares[i] += value * value;
}

bool
coder_sample(Context *cx, Coder *coder, Vector row)
{
	size_t length = coder->shape.length;
	f64 norm = 0;

	row = widened(cx, row, length, coder->wide_row);
	TRY(norm_for_coding(cx, &row, length, NULL, &norm));
	if (!has_direction(norm))
		return true;

	f64 inverse = 1 / norm;

	for (size_t i = 0; i < length; i++)
		sample_element(coder, i, ((const f64 *) row.data)[i] * inverse);
	coder->sampled++;
	return true;
}

void
coder_sample_code(Coder *coder, const RowCode *code)
{
	const CodeShape *shape = &coder->shape;
	const f32 *scales = coder->centering + shape->padded;

	if (!has_direction(code->norm) || !isfinite(code->step))
		return;
	for (size_t slice = 0, i = 0; slice < shape->slices; slice++)
		for (int shift = 0; shift <= 4; shift += 4)
			for (size_t at = slice * shape->slice_bytes; at < (slice + 1) * shape->slice_bytes;
				 at++, i++)
			{
				int byte = (code->high[at] >> shift & 0x0f) << 4 | (code->low[at] >> shift & 0x0f);

				sample_element(coder, i,
							   coder->wide_center[i] +
								   (f64) code->step * scales[i] * ((f64) byte - FINE_MIDDLE));
			}
	coder->sampled++;
}

/* The padding gets a scale of 0, so that its codes stand for nothing. */
void
coder_choose_centering(Coder *coder)
{
	size_t length = coder->shape.length;
	f64 count = (f64) GREATER(coder->sampled, 1);
	f32 *scales = coder->centering + coder->shape.padded;
	f64 *variances = coder->squares;
	f64 usual = 0;

	memset(coder->centering, 0, centering_bytes(&coder->shape));
	for (size_t i = 0; i < length; i++)
	{
		f64 mean = coder->sums[i] / count;

		coder->centering[i] = (f32) fmax(fmin(mean, 1), -1);
		variances[i] = fmin(fmax(variances[i] / count - mean * mean, 0), 1);
		usual += variances[i] / (f64) length;
	}
	for (size_t i = 0; i < length; i++)
		scales[i] =
			usual > DBL_MIN
				? (f32) sqrt((count * variances[i] / usual + PRIOR_ROWS) / (count + PRIOR_ROWS))
				: 1;
	memset(coder->sums, 0, coder->shape.padded * sizeof(f64));
	memset(coder->squares, 0, coder->shape.padded * sizeof(f64));
	coder->sampled = 0;
	coder_use_centering(coder);
}

void
coder_use_centering(Coder *coder)
{
	const f32 *scales = coder->centering + coder->shape.padded;

	for (size_t i = 0; i < coder->shape.length; i++)
	{
		coder->wide_center[i] = coder->centering[i];
		coder->inverses[i] = 1 / scales[i];
	}
}

/* The root of a sum of squares. The margin is more than that sum's own rounding in float32. */
static bf16
root_rounded_up(f32 squares, f32 factor)
{
	return (bf16) ((bits_of_f32(sqrtf(squares) * factor * (1 + 0x1p-9F)) >> 16) + 1);
}

bool
coder_code(Context *cx, Coder *coder, Vector row, RowCode *code)
{
	const DistanceKernels *kernels = cx->host->kernels->distances;
	const CodeShape *shape = &coder->shape;
	u8 *high = coder->bytes + shape->padded;
	u8 *low = high + shape->padded / 2;
	DistanceSums along;

	*code = (RowCode){.high = high, .low = low};
	TRY(norm_for_coding(cx, &row, shape->length, coder->wide_row, &code->norm));
	if (!has_direction(code->norm))
	{
		memset(high, 0, shape->padded);
		return true;
	}
	(void) kernels->screening->recenter[row.dtype](coder->residual, row.data, 1 / code->norm,
												   coder->wide_center, shape->length);
	TRY(sum_terms(cx, METRIC_INNER, (Vector){DT_f32, coder->residual},
				  (Vector){DT_f64, coder->wide_center}, shape->length, &along));
	code->along = (f32) along.terms;

	/* This leaves the largest code just short of where it would round past 255. */
	f32 largest = kernels->codes->largest_product(coder->residual, coder->inverses, shape->padded);

	code->step = GREATER(largest / (FINE_MIDDLE + 0.4F), LEAST_STEP);

	CodingSums sums =
		kernels->codes->code_row(coder->bytes, coder->residual, coder->centering + shape->padded,
								 coder->inverses, code->step, shape->padded);

	code->size = root_rounded_up(GREATER(sums.coarse_size, sums.fine_size), code->step);
	code->coarse_error = root_rounded_up(sums.coarse_error, 1);
	code->fine_error = root_rounded_up(sums.fine_error, 1);
	for (size_t at = 0; at < shape->padded / 2; at += shape->slice_bytes)
		kernels->codes->split_codes(high + at, low + at, coder->bytes + 2 * at, shape->slice_bytes);
	return true;
}
