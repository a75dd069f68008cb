/* A template over the float type T; see products.c. */

#define V JOIN(T, _vector)
#define ADD_PRODUCT JOIN(ADD_PRODUCT_, T)
/* Enough independent sums to hide the latency of an FMA. */
#define SUMS 8
/* As many rows as keep the sums for `count` vectors in sixteen registers. */
#define TILE_ROWS(count) ((count) == 2 ? 4 : (count) <= 4 ? 3 : 2)

SCALAR T
JOIN(lane_sum_, T)(V lanes)
{
	typedef T Narrow __attribute__((vector_size(16)));
	Narrow parts[VECTOR_BYTES / 16];

	memcpy(parts, &lanes, sizeof(parts));
	for (int i = 1; i < COUNT_OF(parts); i++)
		parts[0] += parts[i];

	Narrow pairs = parts[0] + (Narrow) (u64_pair){((u64_pair) parts[0])[1], 0};

	return sizeof(T) == 4 ? pairs[0] + pairs[1] : pairs[0];
}

/* Each of `rows` rows with each of `count` vectors, whose results are `apart`. */
SCALAR void
JOIN(dot_tile_, T)(T *out, size_t apart, const T *matrix, size_t stride, size_t rows,
				   size_t columns, const T *vectors, size_t count)
{
	V sums[MAX_BATCH][SUMS];
	size_t whole = columns - columns % LANES(T);

#pragma GCC unroll 8
	for (size_t v = 0; v < count; v++)
#pragma GCC unroll 8
		for (size_t r = 0; r < rows; r++)
			sums[v][r] = (V){0};
	for (size_t c = 0; c < whole; c += LANES(T))
#pragma GCC unroll 8
		for (size_t v = 0; v < count; v++)
#pragma GCC unroll 8
			for (size_t r = 0; r < rows; r++)
				sums[v][r] = ADD_PRODUCT(sums[v][r], *(const V *) (matrix + r * stride + c),
										 *(const V *) (vectors + v * columns + c));
#pragma GCC unroll 8
	for (size_t v = 0; v < count; v++)
#pragma GCC unroll 8
		for (size_t r = 0; r < rows; r++)
			out[v * apart + r] = JOIN(lane_sum_, T)(sums[v][r]);
	for (size_t c = whole; c < columns; c++)
		for (size_t v = 0; v < count; v++)
			for (size_t r = 0; r < rows; r++)
				out[v * apart + r] += matrix[r * stride + c] * vectors[v * columns + c];
}

static void
JOIN(dot_rows_, T)(void *out, const void *matrix, size_t stride, size_t rows, size_t columns,
				   const void *vector)
{
	const T *first = matrix;
	size_t r = 0;

	for (; r + SUMS <= rows; r += SUMS)
		JOIN(dot_tile_, T)((T *) out + r, 0, first + r * stride, stride, SUMS, columns, vector, 1);
	for (; r + 2 <= rows; r += 2)
		JOIN(dot_tile_, T)((T *) out + r, 0, first + r * stride, stride, 2, columns, vector, 1);
	if (r < rows)
		JOIN(dot_tile_, T)((T *) out + r, 0, first + r * stride, stride, 1, columns, vector, 1);
}

/* Apart from its caller, whose values would crowd its pointers out of the registers. */
static __attribute__((noinline)) void
JOIN(dot_batch_tile_, T)(T *out, size_t apart, const T *matrix, size_t columns, const T *vectors,
						 size_t count)
{
#pragma GCC unroll 8
	for (size_t constant = 2; constant <= MAX_BATCH; constant++)
		if (count == constant)
			JOIN(dot_tile_, T)
	(out, apart, matrix, columns, TILE_ROWS(constant), columns, vectors, constant);
}

static void
JOIN(dot_batch_, T)(void *out, const void *matrix, size_t rows, size_t columns, const void *vectors,
					const void *const *origins, size_t count)
{
	size_t step = TILE_ROWS(count);
	size_t share = (columns * sizeof(T) * step / rows / CACHE_LINE + 1) * CACHE_LINE;
	const T *next = matrix;
	size_t r = 0;

	for (size_t fetched = 0; r + step <= rows; r += step, next += step * columns, fetched += share)
	{
		for (size_t v = 0; v < count && fetched < columns * sizeof(T); v++)
			prefetch_ahead((const char *) origins[v] + fetched, share);
		JOIN(dot_batch_tile_, T)((T *) out + r, rows, next, columns, vectors, count);
	}
	for (size_t v = 0; v < count && r < rows; v++)
		JOIN(dot_rows_, T)
	((T *) out + v * rows + r, next, columns, rows - r, columns, (const T *) vectors + v * columns);
}

SCALAR void
JOIN(weigh_some_columns_, T)(T *out, const T *matrix, size_t stride, size_t rows, size_t vectors,
							 const T *vector)
{
	V sums[SUMS] = {{0}};

	for (size_t r = 0; r < rows; r++)
		for (size_t v = 0; v < vectors; v++)
			sums[v] = ADD_PRODUCT(sums[v], *(const V *) (matrix + r * stride + v * LANES(T)),
								  vector[r] - (V){0});
	for (size_t v = 0; v < vectors; v++)
		*(V *) (out + v * LANES(T)) = sums[v];
}

static void
JOIN(weigh_rows_, T)(void *out, const void *matrix, size_t stride, size_t rows, size_t columns,
					 const void *vector)
{
	const T *first = matrix;
	size_t c = 0;

	for (; c + SUMS * LANES(T) <= columns; c += SUMS * LANES(T))
		JOIN(weigh_some_columns_, T)((T *) out + c, first + c, stride, rows, SUMS, vector);
	for (; c + LANES(T) <= columns; c += LANES(T))
		JOIN(weigh_some_columns_, T)((T *) out + c, first + c, stride, rows, 1, vector);
	for (; c < columns; c++)
	{
		T sum = 0;

		for (size_t r = 0; r < rows; r++)
			sum += first[r * stride + c] * ((const T *) vector)[r];
		((T *) out)[c] = sum;
	}
}

#undef ADD_PRODUCT
#undef SUMS
#undef TILE_ROWS
#undef V
