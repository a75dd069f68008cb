/*
 * The covariance matrix of rows that arrive one at a time.
 *
 * Rows are gathered into a block, centred on the block's own mean, and multiplied by BLAS. Chan's
 * formula adds one more outer product, of the gap between that mean and the mean so far. The gap is
 * appended to the block as an extra row. Nothing large is ever subtracted from a sum of products.
 *
 * A column whose values are so large that the sums could overflow is divided by a power of two.
 */
#include "core/aggregate/covariance.h"

#include "core/base/blas.h"
#include "core/base/convert.h"
#include "core/base/integers.h"
#include "kernels/accumulators.h"

#include <cblas.h>

/* With the extra row, a full block is a multiple of BLAS's unrolling. */
#define BLOCK_ROWS 255
/* BLAS cannot be interrupted, so wide rows go in shorter blocks. */
#define BLOCK_PRODUCTS ((size_t) 1 << 31)
/* Deviations between values up to this magnitude can be squared and summed over 2^63 rows. */
#define SAFE_EXPONENT 470
#define SAFE_MAGNITUDE 0x1p470

typedef struct ScatterParts
{
	size_t width;
	f64 *exponents;
	f64 *origin;
	f64 *mean;
	f64 *products;
} ScatterParts;

static ScatterParts
parts_of(const Scatter *scatter)
{
	size_t width = (size_t) scatter->width;
	f64 *values = (f64 *) scatter->values;

	return (ScatterParts){width, values, values + width, values + 2 * width, values + 3 * width};
}

size_t
scatter_size(const Scatter *scatter)
{
	size_t width = (size_t) scatter->width;

	return sizeof(Scatter) + (3 + width) * width * sizeof(f64);
}

static bool
start(Context *cx, Covariance *state, const Tensor *row)
{
	Scatter header = {.width = row->shape.lengths[0]};

	TRY(shape_check(cx, &(Shape){2, {header.width, header.width}}, DT_f64));
	state->scatter = context_allocate_in(cx, state->pool, scatter_size(&header));
	TRY(state->scatter != NULL);
	*state->scatter = header;

	ScatterParts own = parts_of(state->scatter);

	for (size_t line = 0; line < 3 + own.width; line++)
	{
		TRY(context_continue(cx));
		memset(state->scatter->values + line * own.width, 0, own.width * sizeof(f64));
	}
	return convert_elements(cx, own.origin, DT_f64, row->data, row->dtype, own.width, CAST_ROUND);
}

/* The block grows as rows come, because a query may have many small groups. */
static bool
make_room(Context *cx, Covariance *state)
{
	size_t width = (size_t) state->scatter->width;
	size_t capacity = 4 * state->capacity + 3;

	if (capacity > BLOCK_ROWS || capacity * width * width > BLOCK_PRODUCTS)
		return covariance_flush(cx, state);

	f64 *block = context_allocate_in(cx, state->pool, (capacity + 1) * width * sizeof(f64));

	TRY(block != NULL);
	if (state->block != NULL)
	{
		memcpy(block, state->block, state->pending * width * sizeof(f64));
		cx->host->release(state->block);
	}
	state->block = block;
	state->capacity = capacity;
	return true;
}

/* a = a (operation) b */
static void
update(Context *cx, int operation, f64 *a, const f64 *b, size_t count)
{
	kernel_for_operation(cx->host->kernels, operation, DT_f64)(a, (const void *[]){a, b}, count);
}

/* Raises a column's exponent to `exponent` if it is lower, and scales the column to match. */
static bool
raise_exponent(Context *cx, Covariance *state, size_t column, int exponent)
{
	ScatterParts own = parts_of(state->scatter);
	int shift = (int) own.exponents[column] - exponent;

	if (shift >= 0)
		return true;

	f64 factor = ldexp(1, shift);

	state->scatter->is_scaled = true;
	own.exponents[column] = exponent;
	own.origin[column] *= factor;
	own.mean[column] *= factor;
	for (size_t i = 0; i <= column; i++)
		own.products[i * own.width + column] *= factor;
	for (size_t i = column; i < own.width; i++)
		own.products[column * own.width + i] *= factor;
	for (size_t row = 0; row < state->pending; row++)
		state->block[row * own.width + column] *= factor;
	return context_continue(cx);
}

/* Scales a row of float64 in place, after raising any exponent that is too low for it. */
static __attribute__((noinline)) bool
scale_row(Context *cx, Covariance *state, f64 *line)
{
	ScatterParts own = parts_of(state->scatter);

	for (size_t i = 0; i < own.width; i++)
	{
		if (isfinite(line[i]) && fabs(line[i]) > SAFE_MAGNITUDE)
			TRY(raise_exponent(cx, state, i, ilogb(line[i]) + 1 - SAFE_EXPONENT));
		line[i] = ldexp(line[i], -(int) own.exponents[i]);
	}
	return true;
}

bool
covariance_add(Context *cx, Covariance *state, const Tensor *row)
{
	if (row->shape.rank != 1)
	{
		error_set(cx, STATUS_DATA, "covariance() needs rows of rank 1, not of shape %s",
				  shape_text(&row->shape).text);
		return FAIL_HINT(cx, "To treat each element as a variable, use flatten(t).");
	}
	if (state->scatter == NULL)
		TRY(start(cx, state, row));
	TRY(check_row_shape(cx, &(Shape){1, {state->scatter->width}}, &row->shape));
	if (state->pending == state->capacity)
		TRY(make_room(cx, state));

	ScatterParts own = parts_of(state->scatter);
	f64 *line = state->block + state->pending * own.width;
	const Kernels *kernels = cx->host->kernels;

	kernels_cast(kernels, line, DT_f64, row->data, row->dtype, own.width);
	if (state->scatter->is_scaled ||
		(row->dtype == DT_f64 &&
		 kernels->accumulators->any_outside(line, own.width, (SafeRange){0, SAFE_MAGNITUDE})))
		TRY(scale_row(cx, state, line));
	update(cx, OP_subtract, line, own.origin, own.width);
	/* These parts need no scaling: beside the spread of a scaled column they are nothing. */
	if (dtype_exceeds_f64(row->dtype))
		kernels->accumulators->add_rounded_parts(line, row->data, own.width, row->dtype == DT_i64);
	state->pending++;
	state->scatter->dtypes |= dtype_set_of(row->dtype);
	return true;
}

/* Counts `added` rows with this mean. Replaces `mean` with the extra row of Chan's formula. */
static void
merge_mean(Scatter *scatter, f64 *mean, i64 added)
{
	ScatterParts own = parts_of(scatter);
	f64 share = (f64) added / (f64) (scatter->rows + added);
	f64 scale = sqrt((f64) scatter->rows * share);

	for (size_t i = 0; i < own.width; i++)
	{
		f64 gap = mean[i] - own.mean[i];

		own.mean[i] += gap * share;
		mean[i] = gap * scale;
	}
	scatter->rows += added;
}

static bool
add_outer_products(Context *cx, const ScatterParts *own, const f64 *lines, size_t count)
{
	int width = (int) own->width;
	void *syrk = NULL;

	TRY(context_continue(cx) && blas_symbol(cx, "cblas_dsyrk", &syrk));
	if (width > 0)
		((__typeof__(cblas_dsyrk) *) syrk)(CblasRowMajor, CblasUpper, CblasTrans, width,
										   (int) count, 1, lines, width, 1, own->products, width);
	return true;
}

bool
covariance_flush(Context *cx, Covariance *state)
{
	size_t rows = state->pending;

	if (rows == 0)
		return true;

	ScatterParts own = parts_of(state->scatter);
	f64 *mean = memset(state->block + rows * own.width, 0, own.width * sizeof(f64));

	for (size_t row = 0; row < rows; row++)
		update(cx, OP_add, mean, state->block + row * own.width, own.width);
	for (size_t i = 0; i < own.width; i++)
		mean[i] /= (f64) rows;
	for (size_t row = 0; row < rows; row++)
		update(cx, OP_subtract, state->block + row * own.width, mean, own.width);
	merge_mean(state->scatter, mean, (i64) rows);
	state->pending = 0;
	return add_outer_products(cx, &own, state->block, rows + 1);
}

/* Gives `state`, and a copy of `*other`, the same exponents. */
static bool
match_exponents(Context *cx, Covariance *state, const Scatter **other)
{
	Covariance copy = {.scatter = context_allocate(cx, scatter_size(*other))};

	TRY(copy.scatter != NULL && context_copy(cx, copy.scatter, *other, scatter_size(*other)));

	ScatterParts own = parts_of(state->scatter);
	ScatterParts theirs = parts_of(copy.scatter);

	for (size_t i = 0; i < own.width; i++)
	{
		TRY(raise_exponent(cx, state, i, (int) theirs.exponents[i]));
		TRY(raise_exponent(cx, &copy, i, (int) own.exponents[i]));
	}
	*other = copy.scatter;
	return true;
}

bool
covariance_combine(Context *cx, Covariance *state, const Scatter *other)
{
	if (state->scatter == NULL)
	{
		state->scatter = context_allocate_in(cx, state->pool, scatter_size(other));
		return state->scatter != NULL &&
			   context_copy(cx, state->scatter, other, scatter_size(other));
	}
	TRY(check_row_shape(cx, &(Shape){1, {state->scatter->width}}, &(Shape){1, {other->width}}));
	if (state->scatter->is_scaled || other->is_scaled)
		TRY(match_exponents(cx, state, &other));

	ScatterParts own = parts_of(state->scatter);
	ScatterParts theirs = parts_of(other);
	f64 *mean = NULL;

	TRY(ALLOCATE(cx, mean, own.width));
	for (size_t i = 0; i < own.width; i++)
	{
		size_t diagonal = i * own.width + i;

		TRY(context_continue(cx));
		update(cx, OP_add, own.products + diagonal, theirs.products + diagonal, own.width - i);
		mean[i] = (theirs.origin[i] - own.origin[i]) + theirs.mean[i];
	}
	state->scatter->dtypes |= other->dtypes;
	merge_mean(state->scatter, mean, other->rows);
	return add_outer_products(cx, &own, mean, 1);
}

bool
covariance_matrix(Context *cx, const Scatter *scatter, Tensor *result)
{
	ScatterParts own = parts_of(scatter);
	DType dtype = dtype_real(dtype_set_promote(scatter->dtypes));
	f64 *line = NULL;

	TRY(tensor_new(cx, dtype, &(Shape){2, {scatter->width, scatter->width}}, result));
	TRY(ALLOCATE(cx, line, own.width));
	for (size_t i = 0; i < own.width; i++)
	{
		TRY(context_continue(cx));
		for (size_t j = 0; j < own.width; j++)
			line[j] =
				own.products[LESSER(i, j) * own.width + GREATER(i, j)] / (f64) (scatter->rows - 1);
		for (size_t j = 0; scatter->is_scaled && j < own.width; j++)
			line[j] = ldexp(line[j], (int) (own.exponents[i] + own.exponents[j]));
		kernels_cast(cx->host->kernels, tensor_at(result, i * own.width), dtype, line, DT_f64,
					 own.width);
	}
	return true;
}
