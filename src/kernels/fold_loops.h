/* A template over the float type T, whose bits read as the signed integer SIGNED; see folds.c. */

#define OF_T(name) JOIN(name##_, T)
#define BITS JOIN(T, _bits)
#define LINE (CACHE_LINE / sizeof(T))
#define WIDEN_EXTREMES(low, high, unsigned_high, x)     \
	((low) = LESSER(low, x), (high) = GREATER(high, x), \
	 (unsigned_high) = GREATER(unsigned_high, (BITS) (x)))

SCALAR f64
OF_T(sum_in_lanes)(Fold fold, const T *row, size_t count, f64 given)
{
	f64_vector sums[SUM_VECTORS] = {{0}};

#pragma GCC unroll 4
	for (size_t i = 0; i < count; i += SUM_LANES)
	{
#pragma GCC unroll 8
		for (size_t v = 0; v < SUM_VECTORS; v++)
		{
			f64_vector x = load_vector(row, JOIN(DT_, T), i + v * LANES(f64));

			if (fold == FOLD_DEVIATIONS)
				x -= given;
			if (fold != FOLD_SUM)
				x *= x;
			sums[v] += x;
		}
	}
	return add_lanes(sums);
}

/*
 * Floats of one sign order as their bits do. Integer extremes vectorise in any order, and tell -0
 * from 0 and NaN from a number the same way at every level.
 */
SCALAR T
OF_T(extreme)(Fold fold, const T *row, size_t count)
{
	const SIGNED *bits = (const SIGNED *) row;
	SIGNED least = bits[0];
	SIGNED most = bits[0];
	BITS most_unsigned = bits[0];

	if (count >= LINE)
	{
		SIGNED lows[LINE];
		SIGNED highs[LINE];
		BITS unsigned_highs[LINE];

		/* The last line may overlap another, which changes no extreme. */
		for (size_t i = 0; i < LINE; i++)
			unsigned_highs[i] = lows[i] = highs[i] = bits[count - LINE + i];
		for (size_t line = 0; line + LINE <= count; line += LINE)
		{
#pragma GCC unroll 4
			for (size_t i = 0; i < LINE; i++)
				WIDEN_EXTREMES(lows[i], highs[i], unsigned_highs[i], bits[line + i]);
		}
#pragma GCC unroll 1
		for (size_t i = 0; i < LINE; i++)
		{
			least = LESSER(least, lows[i]);
			most = GREATER(most, highs[i]);
			most_unsigned = GREATER(most_unsigned, unsigned_highs[i]);
		}
	}
	else
		for (size_t i = 1; i < count; i++)
			WIDEN_EXTREMES(least, most, most_unsigned, bits[i]);

	SIGNED ends[2] = {(SIGNED) most_unsigned < 0 ? (SIGNED) most_unsigned : least,
					  most >= 0 ? most : least};
	T values[2];

	memcpy(values, ends, sizeof(values));
	return isnan(values[0]) || isnan(values[1]) ? NAN : values[fold == FOLD_MAX];
}

/* `count` if there is none. */
SCALAR SIGNED
OF_T(find_among)(const T *row, SIGNED count, T wanted, bool nan)
{
	SIGNED first = count;

	for (SIGNED i = 0; i < count; i++)
	{
		SIGNED here = (nan ? row[i] != row[i] : row[i] == wanted) ? i : count;

		first = LESSER(first, here);
	}
	return first;
}

/* The same, but it first finds the stretch to search, which takes fewer steps for each element. */
SCALAR size_t
OF_T(find)(const T *row, size_t count, T wanted)
{
	size_t skipped = 0;

	if (isnan(wanted))
		return OF_T(find_among)(row, count, 0, true);
#ifdef ANY_SET
	const size_t stretch = 4 * LANES(T);
	size_t whole = skipped = count - count % stretch;

	for (size_t end = whole; end > 0; end -= stretch)
	{
		const JOIN(T, _vector) *v = (const void *) (row + end - stretch);
		bool found =
			ANY_SET((v[0] == wanted) | (v[1] == wanted) | (v[2] == wanted) | (v[3] == wanted));

		skipped = found ? end - stretch : skipped;
	}
	if (skipped < whole)
		return skipped + OF_T(find_among)(row + skipped, stretch, wanted, false);
#endif
	return skipped + OF_T(find_among)(row + skipped, count - skipped, wanted, false);
}

SCALAR f64
OF_T(fold_row)(Fold fold, f64 total, const T *row, size_t count, f64 given, size_t position)
{
	size_t done = 0;

	if (fold == FOLD_FIND)
	{
		if (total < (f64) position)
			return total;
		done = OF_T(find)(row, count, given);
		return done < count ? (f64) (position + done) : total;
	}
	if (fold == FOLD_MIN || fold == FOLD_MAX)
		return fold_one(fold, total, OF_T(extreme)(fold, row, count), 0, 0);
	if (fold == FOLD_NONZERO || fold == FOLD_PRESENT)
	{
		SIGNED found = 0;

		for (size_t i = 0; i < count; i++)
			found += fold == FOLD_NONZERO ? row[i] != 0 : row[i] == row[i];
		return total + found;
	}
	/* A product stays in order: a lane that overflowed would turn another's 0 into NaN. */
	if (fold != FOLD_PRODUCT && count >= SUM_LANES)
	{
		done = count - count % SUM_LANES;
		total += OF_T(sum_in_lanes)(fold, row, done, given);
	}
	for (; done < count; done++)
		total = fold_one(fold, total, row[done], given, 0);
	return total;
}

SCALAR void
OF_T(across_row)(Fold fold, f64 *totals, FoldBlock block, size_t r)
{
	totals[r] = OF_T(fold_row)(fold, totals[r], (const T *) block.data + r * block.stride,
							   block.columns, given_at(fold, block.given, r), block.position);
}

SCALAR void
OF_T(across)(Fold fold, f64 *totals, FoldBlock block)
{
	/* What the compiler sets up for the loop is wasted on one row, which is the common case. */
	if (block.rows == 1)
		OF_T(across_row)(fold, totals, block, 0);
	else
		for (size_t r = 0; r < block.rows; r++)
			OF_T(across_row)(fold, totals, block, r);
}

SCALAR void
OF_T(down_rows)(Fold fold, f64 *totals, FoldBlock block, size_t first, size_t rows)
{
	const T *top = (const T *) block.data + first * block.stride;
	bool is_extreme = fold == FOLD_MIN || fold == FOLD_MAX;
	f64 position = (f64) (block.position + first);

	INDEPENDENT
	for (size_t c = 0; c < block.columns; c++)
	{
		f64 total = totals[c];
		f64 given = given_at(fold, block.given, c);
		/* An extreme of T is a T, which has more lanes to a vector. */
		T best = is_extreme ? total : 0;

		UNROLL_ALL(4)
		for (size_t r = 0; r < rows; r++)
		{
			T x = top[r * block.stride + c];

			if (is_extreme)
				best = BEATS(fold, x, best) ? x : best;
			else
				total = fold_one(fold, total, x, given, position + (f64) r);
		}
		totals[c] = is_extreme ? best : total;
	}
}

SCALAR void
OF_T(down)(Fold fold, f64 *totals, FoldBlock block)
{
	size_t r = 0;

	for (; r + ROWS_AT_ONCE <= block.rows; r += ROWS_AT_ONCE)
		OF_T(down_rows)(fold, totals, block, r, ROWS_AT_ONCE);
	for (; r < block.rows; r++)
		OF_T(down_rows)(fold, totals, block, r, 1);
}

/* For float32, a float64 reciprocal is as good as a division, and quicker. */
SCALAR void
OF_T(rescale_row)(T *out, const T *in, size_t count, f64 shift, f64 divisor)
{
	f64 factor = sizeof(T) == 4 ? 1 / divisor : divisor;

	INDEPENDENT
	for (size_t i = 0; i < count; i++)
		out[i] = sizeof(T) == 4 ? (in[i] - shift) * factor : (in[i] - shift) / factor;
}

SCALAR void
OF_T(shift_row)(T *out, const T *in, size_t count, T shift)
{
	INDEPENDENT
	for (size_t i = 0; i < count; i++)
		out[i] = in[i] - shift;
}

static void
OF_T(rescale)(void *out, const void *in, size_t rows, size_t columns, const f64 *shifts,
			  const f64 *divisors)
{
	for (size_t r = 0; r < rows; r++)
	{
		T *to = (T *) out + r * columns;
		const T *from = (const T *) in + r * columns;

		if (shifts == NULL)
			OF_T(rescale_row)(to, from, columns, 0, divisors[r]);
		else if (divisors == NULL)
			OF_T(shift_row)(to, from, columns, shifts[r]);
		else
			OF_T(rescale_row)(to, from, columns, shifts[r], divisors[r]);
	}
}

#undef BITS
#undef LINE
#undef WIDEN_EXTREMES
#undef OF_T
#undef SIGNED
#undef T
