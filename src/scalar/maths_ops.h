/*
 * Operations built on a maths library: NAME_DTYPE(a, b). A template, included once for each of
 * float32 and float64, over a type V that is a SIMD vector on the CPU and one number on the GPU.
 *
 *	T, V				the element type, and the type computed on
 *	LIB(name, ulp)		the library's function, at that accuracy if it offers a choice
 *	SPLAT(x)			x in every lane
 *	PICK(mask, x, y)	x where the comparison `mask` holds, else y
 *	ANY(mask)			whether it holds in some lane
 */

#define MATHS(name) SCALAR V JOIN(name##_, T)(V a, V b)
#define MAGNITUDE(x) PICK((x) < 0, -(x), (x))

/* SLEEF's sinh and cosh give up before the result overflows. Up there both are exp(|a|) / 2. */
#define HYPERBOLIC_LIMIT ((T) (sizeof(T) == 4 ? 88 : 709))

/* clang-format off */
MATHS(expm1) { return LIB(expm1, u10)(a); }
MATHS(ln) { return LIB(log, u10)(a); }
MATHS(log2) { return LIB(log2, u10)(a); }
MATHS(log10) { return LIB(log10, u10)(a); }
MATHS(sin) { return LIB(sin, u10)(a); }
MATHS(cos) { return LIB(cos, u10)(a); }
MATHS(tan) { return LIB(tan, u10)(a); }
MATHS(asin) { return LIB(asin, u10)(a); }
MATHS(acos) { return LIB(acos, u10)(a); }
MATHS(atan) { return LIB(atan, u10)(a); }
MATHS(atan2) { return LIB(atan2, u10)(a, b); }
MATHS(tanh) { return LIB(tanh, u35)(a); }
MATHS(erf) { return LIB(erf, u10)(a); }
/* clang-format on */

/* In some versions, SLEEF's float64 exp overflows 2e-6 before the result does. */
MATHS(exp)
{
	V result = LIB(exp, u10)(a);

	if (sizeof(T) == 4 || !ANY(result == INFINITY))
		return result;
	return PICK(result == INFINITY, LIB(exp, u10)(a - 1) * (T) 2.71828182845904523536, result);
}

/* Squares are the common case, and a product is both faster and correctly rounded. */
MATHS(power)
{
	if (!ANY(b != 2))
		return a * a;

	V result = LIB(pow, u10)(a, b);

	/* SLEEF's pow overflows as early as its exp. The square root of the result does not. */
	if (ANY(MAGNITUDE(result) == INFINITY))
	{
		/* Half of the least subnormal exponent would be 0. */
		V root = LIB(pow, u10)(MAGNITUDE(a), PICK(b * (T) 0.5 == 0, b, b * (T) 0.5));

		result = PICK(MAGNITUDE(result) == INFINITY, PICK(result < 0, -root, root) * root, result);
	}
	return PICK(b == 2, a * a, result);
}

/* SLEEF's log1p overflows near the top of the range, where adding 1 changes nothing. */
MATHS(log1p)
{
	V result = LIB(log1p, u10)(a);

	if (!ANY(a > (T) 1e30))
		return result;
	return PICK(a > (T) 1e30, LIB(log, u10)(a), result);
}

MATHS(cosh)
{
	V result = LIB(cosh, u10)(a);

	if (!ANY(MAGNITUDE(a) > HYPERBOLIC_LIMIT))
		return result;

	V root = LIB(exp, u10)(MAGNITUDE(a) * (T) 0.5);

	return PICK(MAGNITUDE(a) > HYPERBOLIC_LIMIT, root * (T) 0.5 * root, result);
}

MATHS(sinh)
{
	V result = LIB(sinh, u10)(a);

	if (!ANY(MAGNITUDE(a) > HYPERBOLIC_LIMIT))
		return result;

	V large = JOIN(cosh_, T)(a, b);

	return PICK(MAGNITUDE(a) > HYPERBOLIC_LIMIT, PICK(a < 0, -large, large), result);
}

MATHS(sigmoid)
{
	V small = LIB(exp, u10)(-MAGNITUDE(a));

	return PICK(a >= 0, SPLAT(1), small) / (small + 1);
}

MATHS(softplus)
{
	return PICK(a > 0, a, SPLAT(0)) + LIB(log1p, u10)(LIB(exp, u10)(-MAGNITUDE(a)));
}

/* erfc keeps the left tail, which 1 + erf would cancel away. */
MATHS(gelu)
{
	V share = LIB(erfc, u15)(a * (T) -0.70710678118654752440) * (T) 0.5;

	return PICK(a == -INFINITY, SPLAT(-0.0), a * share);
}

#undef MATHS
#undef MAGNITUDE
#undef HYPERBOLIC_LIMIT
