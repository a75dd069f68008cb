/* Seeded random tensors, from SplitMix64. */
#include "core/ops/shape/random.h"

#include "core/base/splitmix.h"

#define BLOCK 512
_Static_assert(BLOCK % 2 == 0, "normal values come in pairs");

/* A multiple of 2^-precision in [0, 1), which a float of that precision holds without rounding. */
static f64
next_uniform(u64 *state, int precision)
{
	return (f64) (splitmix_next(state) >> (64 - precision)) / (f64) ((u64) 1 << precision);
}

/* Libraries differ in the last bit and a seed's stream must not, so this uses only + - * and /. */
static f64
portable_log(f64 x)
{
	int exponent = 0;
	f64 mantissa = frexp(x, &exponent);

	if (mantissa < M_SQRT1_2)
	{
		mantissa *= 2;
		exponent--;
	}

	f64 ratio = (mantissa - 1) / (mantissa + 1);
	f64 series = 0;

	for (int odd = 21; odd > 0; odd -= 2)
		series = series * (ratio * ratio) + 1.0 / odd;
	return 2 * ratio * series + exponent * M_LN2;
}

/* Marsaglia's polar method. */
static void
next_normal_pair(u64 *state, f64 *pair)
{
	f64 square = 0;

	do
	{
		pair[0] = 2 * next_uniform(state, DBL_MANT_DIG) - 1;
		pair[1] = 2 * next_uniform(state, DBL_MANT_DIG) - 1;
		square = pair[0] * pair[0] + pair[1] * pair[1];
	} while (square >= 1 || square == 0);

	f64 scale = sqrt(-2 * portable_log(square) / square);

	pair[0] *= scale;
	pair[1] *= scale;
}

static bool
random_tensor(Context *cx, DType dtype, const Shape *shape, u64 state, bool normal, Tensor *result)
{
	static const int precisions[] = {
		[DT_f16] = 11, [DT_bf16] = 8, [DT_f32] = FLT_MANT_DIG, [DT_f64] = DBL_MANT_DIG};
	f64 block[BLOCK];

	if (!dtype_is_float(dtype))
		return FAIL(cx, STATUS_PARAMETER, "a random tensor needs a float dtype, not %s",
					dtype_name(dtype));
	TRY(tensor_new(cx, dtype, shape, result));
	for (size_t done = 0; done < result->count; done += BLOCK)
	{
		size_t count = LESSER(BLOCK, result->count - done);

		TRY(context_continue(cx));
		for (size_t i = 0; i < count; i += normal ? 2 : 1)
			if (normal)
				next_normal_pair(&state, block + i);
			else
				block[i] = next_uniform(&state, precisions[dtype]);
		kernels_cast(cx->host->kernels, tensor_at(result, done), dtype, block, DT_f64, count);
	}
	return true;
}

bool
random_uniform(Context *cx, DType dtype, const Shape *shape, u64 seed, Tensor *result)
{
	return random_tensor(cx, dtype, shape, seed, false, result);
}

bool
random_normal(Context *cx, DType dtype, const Shape *shape, u64 seed, Tensor *result)
{
	return random_tensor(cx, dtype, shape, seed, true, result);
}
