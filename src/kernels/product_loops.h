/* A template over the float type T; see products.c. */

#define V JOIN(T, _vector)
/* Enough independent sums to hide the latency of an FMA. */
#define SUMS 8

SCALAR T
JOIN(lane_sum_, T)(V lanes)
{
	typedef T Narrow __attribute__((vector_size(16)));
	Narrow parts[VECTOR_BYTES / 16];
	T sum = 0;

	memcpy(parts, &lanes, sizeof(parts));
	for (int i = 1; i < COUNT_OF(parts); i++)
		parts[0] += parts[i];
	for (size_t i = 0; i < sizeof(Narrow) / sizeof(T); i++)
		sum += parts[0][i];
	return sum;
}

SCALAR void
JOIN(dot_some_rows_, T)(T *out, const T *matrix, size_t stride, size_t rows, size_t columns,
						const T *vector)
{
	V sums[SUMS] = {{0}};
	size_t whole = columns - columns % LANES(T);

	for (size_t c = 0; c < whole; c += LANES(T))
		for (size_t r = 0; r < rows; r++)
			sums[r] += *(const V *) (matrix + r * stride + c) * *(const V *) (vector + c);
#pragma GCC unroll 8
	for (size_t r = 0; r < rows; r++)
		out[r] = JOIN(lane_sum_, T)(sums[r]);
	for (size_t c = whole; c < columns; c++)
		for (size_t r = 0; r < rows; r++)
			out[r] += matrix[r * stride + c] * vector[c];
}

static void
JOIN(dot_rows_, T)(void *out, const void *matrix, size_t stride, size_t rows, size_t columns,
				   const void *vector)
{
	const T *first = matrix;
	size_t r = 0;

	for (; r + SUMS <= rows; r += SUMS)
		JOIN(dot_some_rows_, T)((T *) out + r, first + r * stride, stride, SUMS, columns, vector);
	for (; r < rows; r++)
		JOIN(dot_some_rows_, T)((T *) out + r, first + r * stride, stride, 1, columns, vector);
}

SCALAR void
JOIN(weigh_some_columns_, T)(T *out, const T *matrix, size_t stride, size_t rows, size_t vectors,
							 const T *vector)
{
	V sums[SUMS] = {{0}};

	for (size_t r = 0; r < rows; r++)
		for (size_t v = 0; v < vectors; v++)
			sums[v] += *(const V *) (matrix + r * stride + v * LANES(T)) * vector[r];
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

#undef SUMS
#undef V
