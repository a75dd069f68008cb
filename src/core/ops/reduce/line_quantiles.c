/*
 * Quantiles, by linear interpolation.
 *
 * For several quantiles of one line, its elements become integer keys. One quickselect then puts
 * all the wanted ranks in place, and leaves the stretches between them unsorted.
 */
#include "core/ops/reduce/line_quantiles.h"

#include "core/base/convert.h"
#include "core/base/element_text.h"
#include "core/base/integers.h"
#include "core/ops/lines.h"
#include "core/ops/reduce/select.h"

#define SIGN_BIT ((u64) 1 << 63)

bool
check_quantile(Context *cx, f64 q)
{
	return (q >= 0 && q <= 1) || FAIL(cx, STATUS_PARAMETER, "quantile %s is not between 0 and 1",
									  element_text(cx->host, DT_f64, &q).text);
}

static f64
interpolate(f64 low, f64 high, f64 fraction)
{
	f64 gap = high - low;

	if (fraction == 0 || low == high)
		return low;
	if (fraction == 0.5 && isfinite(low + high))
		return (low + high) / 2;
	/* The gap is of no use if it has overflowed, or beside an infinity. */
	if (fraction == 0.5 || !isfinite(gap))
		return low * (1 - fraction) + high * fraction;
	return fraction < 0.5 ? low + gap * fraction : high - gap * (1 - fraction);
}

/* The same for integers that float64 would round, and so it rounds only the result. */
static f64
interpolate_integers(__int128 low, __int128 high, f64 fraction)
{
	/* In fixed point. The gap is below 2^64, so the bits that this drops are worth under 2^-60. */
	const int point = 60;
	int exponent = 0;
	u64 digits = (u64) ldexp(frexp(fraction, &exponent), DBL_MANT_DIG);
	__int128 step = (high - low) * digits;
	int shift = point + exponent - DBL_MANT_DIG;

	step = shift >= 0 ? step << shift : step >> LESSER(-shift, 127);
	return ldexp((f64) (low * ((__int128) 1 << point) + step), -point);
}

f64
quantile_between(DType dtype, long double low, long double high, f64 fraction)
{
	ASSERT(fraction >= 0 && fraction <= 1);
	/* The last element has none after it. */
	ASSERT(fraction == 0 || !(low > high));
	if (dtype_exceeds_f64(dtype) && (low < -MAX_EXACT_INTEGER || high > MAX_EXACT_INTEGER))
		return interpolate_integers((__int128) low, (__int128) high, fraction);
	return interpolate((f64) low, (f64) high, fraction);
}

/* A key orders as its value of float64, int64 or uint64 does. */
static inline u64
key_of(DType wide, u64 bits)
{
	if (wide == DT_f64)
		return bits ^ ((0 - (bits >> 63)) | SIGN_BIT);
	return wide == DT_i64 ? bits ^ SIGN_BIT : bits;
}

static long double
value_of(DType wide, u64 key)
{
	Element value = {.as_u64 = wide == DT_u64 ? key : key ^ SIGN_BIT};

	if (wide == DT_f64 && key < SIGN_BIT)
		value.as_u64 = ~key;
	return element_value(wide, &value, 0);
}

/* Makes a key of each element that is not NaN, and counts those. */
static bool
read_keys(Context *cx, DType wide, const void *line, DType dtype, size_t length, u64 *keys,
		  size_t *present)
{
	size_t count = 0;

	TRY(convert_elements(cx, keys, wide, line, dtype, length, CAST_ROUND));
	for (size_t i = 0; i < length; i++)
	{
		Element value = {.as_u64 = keys[i]};

		TRY(context_continue_at(cx, i));
		keys[count] = key_of(wide, value.as_u64);
		count += wide != DT_f64 || !isnan(value.as_f64);
	}
	*present = count;
	return true;
}

/* What the lines of one call share. */
typedef struct Search
{
	Context *cx;
	DType wide;
	const f64 *fractions;
	size_t count;
	/* The keys of the fractions, in order. */
	u64 *sorted;
	/* Room for a line's keys, and for the rank at or below each of those fractions. */
	u64 *keys;
	u32 *ranks;
} Search;

static bool
sort_fractions(const Search *search)
{
	Context *cx = search->cx;
	size_t count = 0;

	for (size_t i = 0; i < search->count; i++)
	{
		TRY(context_continue_at(cx, i) && check_quantile(cx, search->fractions[i]));
		search->ranks[i] = (u32) i;
	}
	return read_keys(cx, DT_f64, search->fractions, DT_f64, search->count, search->sorted,
					 &count) &&
		   select_ranks(cx, search->sorted, count, search->ranks, count);
}

/* Writes the quantiles of the first `present` keys, `stride` elements apart. */
static bool
write_quantiles(const Search *search, size_t present, const Tensor *out, size_t first,
				size_t stride)
{
	Context *cx = search->cx;
	f64 last = (f64) present - 1;

	for (size_t i = 0; present > 0 && i < search->count; i++)
	{
		TRY(context_continue_at(cx, i));
		search->ranks[i] = (u32) ((f64) value_of(DT_f64, search->sorted[i]) * last);
	}
	TRY(select_ranks(cx, search->keys, present, search->ranks, search->count));
	for (size_t i = 0; i < search->count; i++)
	{
		f64 position = search->fractions[i] * last;
		f64 value = NAN;

		TRY(context_continue_at(cx, i));
		if (present > 0)
		{
			size_t rank = (size_t) position;

			value = quantile_between(
				search->wide, value_of(search->wide, search->keys[rank]),
				value_of(search->wide, search->keys[LESSER(rank + 1, present - 1)]),
				position - floor(position));
		}
		kernels_cast(cx->host->kernels, tensor_at(out, first + i * stride), out->dtype, &value,
					 DT_f64, 1);
	}
	return true;
}

bool
quantiles_along(Context *cx, const Tensor *source, int axis, const f64 *fractions, size_t count,
				bool skip_nan, const Tensor *out)
{
	ASSERT(axis >= 0 && axis < source->shape.rank);
	ASSERT(dtype_is_float(out->dtype));

	DType dtype = source->dtype;
	Search search = {.cx = cx,
					 .wide = dtype_exceeds_f64(dtype) ? dtype : DT_f64,
					 .fractions = fractions,
					 .count = count};
	size_t length = (size_t) source->shape.lengths[axis];
	AxisSet axes = (AxisSet) 1 << axis;
	int mark = cx->held_count;
	Tensor lines;

	TRY(ALLOCATE(cx, search.sorted, count) && ALLOCATE(cx, search.ranks, count));
	TRY(sort_fractions(&search));
	TRY(tensor_axes_to_end(cx, source, &axes, &lines));
	TRY(ALLOCATE(cx, search.keys, out->count > 0 ? length : 0));
	for (size_t line = 0; line * count < out->count; line++)
	{
		size_t present = 0;

		TRY(context_continue(cx) && read_keys(cx, search.wide, tensor_at(&lines, line * length),
											  dtype, length, search.keys, &present));
		TRY(write_quantiles(&search, present == length || skip_nan ? present : 0, out, line,
							out->count / count));
	}
	context_release(cx, mark);
	return true;
}
