/* A template over the 64-bit integer type T; see folds.c. */

#define OF_T(name) JOIN(name##_, T)

SCALAR T
OF_T(fold_one)(Fold fold, T total, T x)
{
	switch (fold)
	{
		case FOLD_SUM:
			return (T) ((u64) total + (u64) x);
		case FOLD_UPPER_HALVES:
			return total + (x >> 32);
		case FOLD_PRODUCT:
			return (T) ((u64) total * (u64) x);
		default:
			return fold == FOLD_MIN ? LESSER(total, x) : GREATER(total, x);
	}
}

/* Subtracts before it rounds. */
SCALAR f64
OF_T(squared_deviation)(T x, T centre)
{
	u64 difference = (u64) x - (u64) centre;
	f64 distance = rounded_u64(x < centre ? 0 - difference : difference);

	return distance * distance;
}

SCALAR f64
OF_T(sum_deviations)(const T *row, size_t count, T centre)
{
	f64 total = 0;
	size_t done = 0;

	if (count >= SUM_LANES)
	{
		f64_vector sums[SUM_VECTORS] = {{0}};

		for (; done + SUM_LANES <= count; done += SUM_LANES)
		{
			f64 terms[SUM_LANES];

#pragma GCC unroll 1
			for (size_t i = 0; i < SUM_LANES; i++)
				terms[i] = OF_T(squared_deviation)(row[done + i], centre);
#pragma GCC unroll 8
			for (size_t v = 0; v < SUM_VECTORS; v++)
				sums[v] += load_vector(terms, DT_f64, v * LANES(f64));
		}
		total = add_lanes(sums);
	}
	for (; done < count; done++)
		total += OF_T(squared_deviation)(row[done], centre);
	return total;
}

SCALAR void
OF_T(find)(f64 *positions, FoldBlock block, bool across)
{
	for (size_t r = 0; r < block.rows; r++)
		for (size_t c = 0; c < block.columns; c++)
		{
			T x = ((const T *) block.data)[r * block.stride + c];
			size_t at = across ? r : c;

			if (x == ((const T *) block.given)[at] && isinf(positions[at]))
				positions[at] = (f64) (block.position + (across ? c : r));
		}
}

SCALAR void
OF_T(across)(Fold fold, void *totals, FoldBlock block)
{
	if (fold == FOLD_FIND)
	{
		OF_T(find)(totals, block, true);
		return;
	}
	for (size_t r = 0; r < block.rows; r++)
	{
		const T *row = (const T *) block.data + r * block.stride;

		if (fold == FOLD_DEVIATIONS)
		{
			((f64 *) totals)[r] +=
				OF_T(sum_deviations)(row, block.columns, ((const T *) block.given)[r]);
			continue;
		}

		T total = ((T *) totals)[r];

#pragma GCC unroll 4
		for (size_t c = 0; c < block.columns; c++)
			total = OF_T(fold_one)(fold, total, row[c]);
		((T *) totals)[r] = total;
	}
}

SCALAR void
OF_T(down_rows)(Fold fold, void *totals, FoldBlock block, size_t first, size_t rows)
{
	const T *top = (const T *) block.data + first * block.stride;

	INDEPENDENT
	for (size_t c = 0; c < block.columns; c++)
	{
		T total = ((T *) totals)[c];
		f64 squares = ((f64 *) totals)[c];

		UNROLL_ALL(4)
		for (size_t r = 0; r < rows; r++)
		{
			T x = top[r * block.stride + c];

			if (fold == FOLD_DEVIATIONS)
				squares += OF_T(squared_deviation)(x, ((const T *) block.given)[c]);
			else
				total = OF_T(fold_one)(fold, total, x);
		}
		if (fold == FOLD_DEVIATIONS)
			((f64 *) totals)[c] = squares;
		else
			((T *) totals)[c] = total;
	}
}

SCALAR void
OF_T(down)(Fold fold, void *totals, FoldBlock block)
{
	size_t r = 0;

	if (fold == FOLD_FIND)
	{
		OF_T(find)(totals, block, false);
		return;
	}
	for (; r + ROWS_AT_ONCE <= block.rows; r += ROWS_AT_ONCE)
		OF_T(down_rows)(fold, totals, block, r, ROWS_AT_ONCE);
	for (; r < block.rows; r++)
		OF_T(down_rows)(fold, totals, block, r, 1);
}

#undef OF_T
#undef T
