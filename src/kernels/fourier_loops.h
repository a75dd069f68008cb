/* A template over the float type T; see fourier.c. */

#define OF_T(name) JOIN(name##_, T)
#define V JOIN(T, _vector)
#define Row OF_T(Row)

/* One row of a strip: a complex number from each of its columns. */
typedef struct Row
{
	V re;
	V im;
} Row;

SCALAR Row
OF_T(plus)(Row a, Row b)
{
	return (Row){a.re + b.re, a.im + b.im};
}

SCALAR Row
OF_T(minus)(Row a, Row b)
{
	return (Row){a.re - b.re, a.im - b.im};
}

SCALAR Row
OF_T(times)(Row a, Row b)
{
	return (Row){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

SCALAR Row
OF_T(root)(ComplexArray roots, size_t k)
{
	return (Row){((const T *) roots.re)[k] - (V){0}, ((const T *) roots.im)[k] - (V){0}};
}

/* A transform of odd length. Outputs k and radix - k share their sums of cosines and of sines. */
SCALAR void
OF_T(odd_butterfly)(Row *x, size_t radix, const T *cosines, const T *sines)
{
	Row sums[MAX_RADIX / 2 + 1];
	Row differences[MAX_RADIX / 2 + 1];
	Row first = x[0];

	UNROLL_ALL(3)
	for (size_t j = 1; j <= radix / 2; j++)
	{
		sums[j] = OF_T(plus)(x[j], x[radix - j]);
		differences[j] = OF_T(minus)(x[j], x[radix - j]);
		x[0] = OF_T(plus)(x[0], sums[j]);
	}
	UNROLL_ALL(3)
	for (size_t k = 1; k <= radix / 2; k++)
	{
		Row even = first;
		Row odd = {{0}, {0}};
		size_t angle = 0;

		UNROLL_ALL(3)
		for (size_t j = 1; j <= radix / 2; j++)
		{
			angle += angle + k < radix ? k : k - radix;
			even.re += sums[j].re * cosines[angle];
			even.im += sums[j].im * cosines[angle];
			odd.re -= differences[j].im * sines[angle];
			odd.im += differences[j].re * sines[angle];
		}
		x[k] = OF_T(plus)(even, odd);
		x[radix - k] = OF_T(minus)(even, odd);
	}
}

SCALAR void
OF_T(butterfly)(Row *x, size_t radix, const T *cosines, const T *sines)
{
	if (radix == 2)
	{
		Row difference = OF_T(minus)(x[0], x[1]);

		x[0] = OF_T(plus)(x[0], x[1]);
		x[1] = difference;
	}
	else if (radix == 4)
	{
		Row even_sum = OF_T(plus)(x[0], x[2]);
		Row even_difference = OF_T(minus)(x[0], x[2]);
		Row odd_sum = OF_T(plus)(x[1], x[3]);
		/* The difference times -i. */
		Row odd_difference = {x[1].im - x[3].im, x[3].re - x[1].re};

		x[0] = OF_T(plus)(even_sum, odd_sum);
		x[1] = OF_T(plus)(even_difference, odd_difference);
		x[2] = OF_T(minus)(even_sum, odd_sum);
		x[3] = OF_T(minus)(even_difference, odd_difference);
	}
	else
		OF_T(odd_butterfly)(x, radix, cosines, sines);
}

/* One pass of Stockham's algorithm. `done` is the product of the earlier passes' radices. */
SCALAR void
OF_T(pass)(ComplexArray roots, size_t length, size_t radix, size_t done, const Row *in, Row *out)
{
	size_t apart = length / radix;
	T cosines[MAX_RADIX];
	T sines[MAX_RADIX];

	for (size_t k = 0; radix % 2 == 1 && k < radix; k++)
	{
		cosines[k] = ((const T *) roots.re)[k * apart];
		sines[k] = ((const T *) roots.im)[k * apart];
	}
	for (size_t group = 0; group < apart; group += done)
		for (size_t i = 0; i < done; i++)
		{
			Row x[MAX_RADIX];

			UNROLL_ALL(7)
			for (size_t k = 0; k < radix; k++)
				x[k] = in[group + i + k * apart];
			OF_T(butterfly)(x, radix, cosines, sines);
			UNROLL_ALL(7)
			for (size_t k = 0; k < radix; k++)
				out[radix * group + i + k * done] =
					k == 0 || group == 0 ? x[k] : OF_T(times)(x[k], OF_T(root)(roots, k * group));
		}
}

/* Transforms the columns of a strip, going back and forth between it and `spare`. */
static const Row *
OF_T(transform_strip)(const ColumnPlan *plan, Row *strip, Row *spare)
{
	size_t done = 1;

	for (int pass = 0; pass < plan->pass_count; pass++)
	{
		size_t radix = plan->radices[pass];
		Row *written = spare;

		/* The common radices get loops that were compiled for them. */
		if (radix == 4)
			OF_T(pass)(plan->roots, plan->length, 4, done, strip, written);
		else if (radix == 2)
			OF_T(pass)(plan->roots, plan->length, 2, done, strip, written);
		else if (radix == 3)
			OF_T(pass)(plan->roots, plan->length, 3, done, strip, written);
		else if (radix == 5)
			OF_T(pass)(plan->roots, plan->length, 5, done, strip, written);
		else if (radix == 7)
			OF_T(pass)(plan->roots, plan->length, 7, done, strip, written);
		else if (radix == 11)
			OF_T(pass)(plan->roots, plan->length, 11, done, strip, written);
		else
			OF_T(pass)(plan->roots, plan->length, MAX_RADIX, done, strip, written);
		spare = strip;
		strip = written;
		done *= radix;
	}
	return strip;
}

/* Transposes a square of vectors, each of which is one part of a Row. */
SCALAR void
OF_T(transpose_part)(V *out, const V *in)
{
	V square[LANES(T)];

#pragma GCC unroll 16
	for (size_t i = 0; i < LANES(T); i++)
		square[i] = in[2 * i];
#pragma GCC unroll 4
	for (int round = 0; round < __builtin_ctz(LANES(T)); round++)
	{
		V before[LANES(T)];

#pragma GCC unroll 16
		for (size_t i = 0; i < LANES(T); i++)
			before[i] = square[i];
#pragma GCC unroll 8
		for (size_t i = 0; i < LANES(T) / 2; i++)
		{
			square[2 * i] = ZIP(T, 0, before[i], before[i + LANES(T) / 2]);
			square[2 * i + 1] = ZIP(T, 1, before[i], before[i + LANES(T) / 2]);
		}
	}
#pragma GCC unroll 16
	for (size_t i = 0; i < LANES(T); i++)
		out[2 * i] = square[i];
}

SCALAR size_t
OF_T(middle_rows)(const FourierSteps *steps)
{
	return (steps->second.length + LANES(T) - 1) / LANES(T) * LANES(T);
}

static void
OF_T(first_step)(const FourierSteps *steps, ComplexArray data, size_t begin, size_t end)
{
	size_t rows = steps->first.length;
	size_t columns = steps->second.length;
	size_t middle_rows = OF_T(middle_rows)(steps);
	Row *work = steps->work;

	for (size_t strip = begin; strip < end; strip++)
	{
		const Row *twiddles = (const Row *) steps->twiddles + strip * rows;
		Row *middle = (Row *) steps->middle + strip * LANES(T);

		for (size_t row = 0, at = strip * LANES(T); row < rows; row++, at += columns)
			work[row] = (Row){*(const V *) ((const T *) data.re + at),
							  *(const V *) ((const T *) data.im + at)};

		const Row *result = OF_T(transform_strip)(&steps->first, work, work + rows);

		for (size_t row = 0; row < rows; row += LANES(T), middle += middle_rows)
		{
			Row square[LANES(T)];

#pragma GCC unroll 16
			for (size_t i = 0; i < LANES(T); i++)
				square[i] = row + i < rows ? OF_T(times)(result[row + i], twiddles[row + i])
										   : (Row){{0}, {0}};
			OF_T(transpose_part)(&middle->re, &square->re);
			OF_T(transpose_part)(&middle->im, &square->im);
		}
	}
}

/* The last strip spills into the start of the next row, where an earlier strip overwrites it. */
static void
OF_T(second_step)(const FourierSteps *steps, ComplexArray data, size_t begin, size_t end)
{
	size_t rows = steps->second.length;
	size_t columns = steps->first.length;

	for (size_t strip = end; strip-- > begin;)
	{
		Row *middle = (Row *) steps->middle + strip * OF_T(middle_rows)(steps);
		const Row *result = OF_T(transform_strip)(&steps->second, middle, steps->work);

		for (size_t row = 0, at = strip * LANES(T); row < rows; row++, at += columns)
		{
			*(V *) ((T *) data.re + at) = result[row].re;
			*(V *) ((T *) data.im + at) = result[row].im;
		}
	}
}

/* Defines a ComplexLoop whose body computes element `i`. */
#define COMPLEX_LOOP(name, ...)                                                \
	static void OF_T(name)(const ComplexJob *shared, size_t begin, size_t end) \
	{                                                                          \
		const ComplexJob job = *shared;                                        \
                                                                               \
		INDEPENDENT                                                            \
		for (size_t i = begin; i < end; i++)                                   \
		{                                                                      \
			__VA_ARGS__                                                        \
		}                                                                      \
	}
#define RE(array) ((T *) job.array.re)
#define IM(array) ((T *) job.array.im)

/* clang-format off */
COMPLEX_LOOP(multiply,
	T re = RE(a)[i] * RE(b)[i] - IM(a)[i] * IM(b)[i];

	IM(out)[i] = RE(a)[i] * IM(b)[i] + IM(a)[i] * RE(b)[i];
	RE(out)[i] = re;)

COMPLEX_LOOP(divide,
	RE(out)[i] = RE(a)[i] / (T) job.divisor;)

COMPLEX_LOOP(power,
	RE(out)[i] = RE(a)[i] * RE(a)[i] + IM(a)[i] * IM(a)[i];)

COMPLEX_LOOP(split_pairs,
	RE(out)[i] = RE(a)[2 * i];
	IM(out)[i] = RE(a)[2 * i + 1];)

COMPLEX_LOOP(join_conjugate_pairs,
	RE(out)[2 * i] = RE(a)[i] / (T) job.divisor;
	RE(out)[2 * i + 1] = (0 - IM(a)[i]) / (T) job.divisor;)

/* `even` and `odd` are the transforms of the even and of the odd samples. */
COMPLEX_LOOP(untangle,
	T even_re = (RE(a)[i] + RE(a)[job.length - i]) / 2;
	T even_im = (IM(a)[i] - IM(a)[job.length - i]) / 2;
	T odd_re = (IM(a)[i] + IM(a)[job.length - i]) / 2;
	T odd_im = (RE(a)[job.length - i] - RE(a)[i]) / 2;

	RE(out)[i] = even_re + (odd_re * RE(b)[i] - odd_im * IM(b)[i]);
	IM(out)[i] = even_im + (odd_re * IM(b)[i] + odd_im * RE(b)[i]);)
/* clang-format on */

static const FourierLoops OF_T(loops) = {
	.lanes = LANES(T),
	.first_step = OF_T(first_step),
	.second_step = OF_T(second_step),
	.multiply = OF_T(multiply),
	.divide = OF_T(divide),
	.power = OF_T(power),
	.split_pairs = OF_T(split_pairs),
	.join_conjugate_pairs = OF_T(join_conjugate_pairs),
	.untangle = OF_T(untangle),
};

#undef COMPLEX_LOOP
#undef IM
#undef OF_T
#undef RE
#undef Row
#undef V
