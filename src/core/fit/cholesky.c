/* Cholesky's factorization, a row at a time. */
#include "core/fit/cholesky.h"

#include "core/ops/model/samples.h"
#include "kernels/distances.h"

/* A shorter sum is not worth the call of a kernel. */
#define SHORT_SUM 12

f64
inner_product(const Context *cx, const f64 *a, const f64 *b, size_t count)
{
	f64 sum = 0;

	for (size_t i = 0; i < count && count < SHORT_SUM; i++)
		sum += a[i] * b[i];
	for (size_t done = 0; done < count && count >= SHORT_SUM; done += DISTANCE_BLOCK)
		sum += cx->host->kernels->distances
				   ->with_same[DT_f64][METRIC_INNER](a + done, b + done,
													 LESSER(DISTANCE_BLOCK, count - done))
				   .terms;
	return sum;
}

void
add_multiple(const Context *cx, f64 *a, const f64 *b, f64 factor, size_t count)
{
	fitting_kernels(cx)->add_rows[DT_f64](a, b, count, &(i32){0}, &factor, 1);
}

bool
cholesky_factor(Context *cx, f64 *matrix, size_t side, f64 least_share, bool *is_factored)
{
	*is_factored = false;
	for (size_t i = 0; i < side; i++)
	{
		f64 *row = matrix + i * side;

		TRY(context_continue(cx));
		for (size_t j = 0; j < i; j++)
			row[j] = (row[j] - inner_product(cx, row, matrix + j * side, j)) / matrix[j * side + j];

		f64 pivot = row[i] - inner_product(cx, row, row, i);

		if (!(pivot > least_share * row[i]))
			return true;
		row[i] = sqrt(pivot);
	}
	*is_factored = true;
	return true;
}

bool
cholesky_solve(Context *cx, const f64 *factor, size_t side, f64 *vector)
{
	for (size_t i = 0; i < side; i++)
		vector[i] =
			(vector[i] - inner_product(cx, factor + i * side, vector, i)) / factor[i * side + i];
	TRY(context_continue(cx));
	for (size_t i = side; i-- > 0;)
	{
		vector[i] /= factor[i * side + i];
		add_multiple(cx, vector, factor + i * side, -vector[i], i);
	}
	return context_continue(cx);
}
