/*
 * The covariance matrix of rows that arrive one at a time.
 *
 * Rows are gathered into a block, centred on the block's own mean, and multiplied by BLAS. Chan's
 * formula adds one more outer product, of the gap between that mean and the mean so far. The gap is
 * appended to the block as an extra row. Nothing large is ever subtracted from a sum of products.
 *
 * A column whose values are so large that the sums could overflow, or so small that their products
 * could underflow, is divided by a power of two.
 */
#include "core/aggregate/covariance.h"

#include "core/base/blas.h"
#include "core/base/convert.h"
#include "core/base/integers.h"
#include "kernels/accumulators.h"

#include <cblas.h>

/* With the extra row, a full block is a multiple of BLAS's unrolling. */
#define BLOCK_ROWS 255
/* Wide rows go in shorter blocks. A stored state is held to this too. */
#define BLOCK_PRODUCTS ((size_t) 1 << 31)
/* The work of one call to BLAS. Reading and writing a sum takes as long as this many products. */
#define BAND_PRODUCTS ((size_t) 1 << 29)
#define PRODUCTS_PER_VISIT 64
/* Deviations between values up to this magnitude can be squared and summed over 2^63 rows. */
#define SAFE_EXPONENT 470
#define SAFE_MAGNITUDE 0x1p470
/* The deviations of a column that starts above this magnitude can be squared. */
#define TINY_MAGNITUDE 0x1p-400
/* More than any float64 needs. */
#define MAX_EXPONENT 1100
/* Leaves room to add two states' rows, and the rows of their blocks. */
#define MAX_ROWS ((i64) 1 << 61)

typedef struct Parts
{
	size_t width;
	f64 *exponents;
	f64 *origin;
	f64 *mean;
	f64 *products;
	f64 *block;
} Parts;

static Parts
parts_of(const Covariance *state)
{
	size_t width = (size_t) state->width;
	f64 *values = (f64 *) state->values;

	return (Parts){width,
				   values,
				   values + width,
				   values + 2 * width,
				   values + 3 * width,
				   values + (3 + width) * width};
}

static size_t
size_with_capacity(const Covariance *state, size_t capacity)
{
	size_t width = (size_t) state->width;

	return sizeof(Covariance) + (3 + width + capacity + (capacity > 0)) * width * sizeof(f64);
}

size_t
covariance_size(const Covariance *state)
{
	return size_with_capacity(state, state->capacity);
}

/*
 * The block grows as rows come, because a query may have many small groups. Growing copies the
 * state, so the block at once becomes about as large as the rest of it.
 */
static size_t
next_capacity(const Covariance *state)
{
	size_t width = (size_t) state->width;
	size_t capacity = state->capacity;

	for (size_t next = 4 * capacity + 3;
		 next <= BLOCK_ROWS && next * width * width <= BLOCK_PRODUCTS &&
		 (capacity == state->capacity || next <= width);
		 next = 4 * next + 3)
		capacity = next;
	return capacity;
}

static bool
start(Context *cx, i32 width, Covariance **state)
{
	Covariance header = {.version = COVARIANCE_VERSION, .width = width};

	TRY(shape_check(cx, &(Shape){2, {header.width, header.width}}, DT_f64));
	header.capacity = (u16) next_capacity(&header);
	*state = state_allocate(cx, covariance_size(&header));
	TRY(*state != NULL);
	**state = header;
	return true;
}

/* The capacity must be enough for the rows in the block. */
static bool
copy_with_capacity(Context *cx, const Covariance *state, size_t capacity, Covariance **copy)
{
	size_t size = size_with_capacity(state, capacity);

	ASSERT(capacity >= state->pending && capacity <= BLOCK_ROWS);
	*copy = state_allocate(cx, size);
	TRY(*copy != NULL && context_copy(cx, *copy, state, LESSER(size, covariance_size(state))));
	(*copy)->capacity = (u16) capacity;
	return true;
}

static bool
make_room(Context *cx, Covariance **state)
{
	size_t capacity = next_capacity(*state);

	return capacity > (*state)->capacity ? copy_with_capacity(cx, *state, capacity, state)
										 : covariance_flush(cx, *state);
}

/* a = a (operation) b */
static void
update(Context *cx, int operation, f64 *a, const f64 *b, size_t count)
{
	kernel_for_operation(cx->host->kernels, operation, DT_f64)(a, (const void *[]){a, b}, count);
}

/* Whether every value of the column so far is 0, so that any exponent suits it. */
static bool
is_all_zeros(const Covariance *state, size_t column)
{
	Parts own = parts_of(state);

	TRY(own.origin[column] == 0 && own.mean[column] == 0 &&
		own.products[column * own.width + column] == 0);
	for (size_t row = 0; row < state->pending; row++)
		TRY(own.block[row * own.width + column] == 0);
	return true;
}

/* Raises a column's exponent to `exponent` if it is lower, and scales the column to match. */
static bool
raise_exponent(Context *cx, Covariance *state, size_t column, int exponent)
{
	Parts own = parts_of(state);
	int shift = (int) own.exponents[column] - exponent;

	if (shift >= 0)
		return true;

	/* Anything that this factor is too large for is nothing beside the value that needs it. */
	f64 factor = ldexp(1, GREATER(shift, DBL_MIN_EXP));

	state->is_scaled = true;
	own.exponents[column] = exponent;
	own.origin[column] *= factor;
	own.mean[column] *= factor;
	for (size_t i = 0; i <= column; i++)
		own.products[i * own.width + column] *= factor;
	for (size_t i = column; i < own.width; i++)
		own.products[column * own.width + i] *= factor;
	for (size_t row = 0; row < state->pending; row++)
		own.block[row * own.width + column] *= factor;
	return context_continue(cx);
}

/* Scales a row of float64 in place, after changing any exponent that does not suit it. */
static __attribute__((noinline)) bool
scale_row(Context *cx, Covariance *state, f64 *line)
{
	Parts own = parts_of(state);

	for (size_t i = 0; i < own.width; i++)
	{
		if (line[i] == 0 || !isfinite(line[i]))
			continue;
		if (fabs(line[i]) <= TINY_MAGNITUDE && is_all_zeros(state, i))
		{
			state->is_scaled = true;
			own.exponents[i] = ilogb(line[i]);
		}
		if (fabs(ldexp(line[i], -(int) own.exponents[i])) > SAFE_MAGNITUDE)
			TRY(raise_exponent(cx, state, i, ilogb(line[i]) + 1 - SAFE_EXPONENT));
		line[i] = ldexp(line[i], -(int) own.exponents[i]);
	}
	return true;
}

bool
covariance_add(Context *cx, Covariance **given, const Tensor *row)
{
	return covariance_add_extended(cx, given, row, NULL);
}

bool
covariance_add_extended(Context *cx, Covariance **given, const Tensor *row, const f64 *last)
{
	i32 extra = last != NULL;

	if (row->shape.rank != 1)
	{
		error_set(cx, STATUS_DATA, "a covariance needs rows of rank 1, not of shape %s",
				  shape_text(&row->shape).text);
		return FAIL_HINT(cx, "To treat each element as a variable, use flatten(t).");
	}
	if (*given == NULL)
		TRY(start(cx, row->shape.lengths[0] + extra, given));
	if ((*given)->width - extra != row->shape.lengths[0])
		return check_row_shape(cx, &(Shape){1, {(*given)->width - extra}}, &row->shape);
	if ((*given)->pending == (*given)->capacity)
		TRY(make_room(cx, given));

	Covariance *state = *given;
	Parts own = parts_of(state);
	f64 *line = own.block + state->pending * own.width;
	const Kernels *kernels = cx->host->kernels;
	SafeRange safe = {TINY_MAGNITUDE, SAFE_MAGNITUDE};

	ASSERT(state->pending < state->capacity);
	kernels_cast(kernels, line, DT_f64, row->data, row->dtype, row->count);
	if (last != NULL)
		line[row->count] = *last;
	if (state->is_scaled ||
		(last != NULL && *last != 0 &&
		 !(fabs(*last) > TINY_MAGNITUDE && fabs(*last) <= SAFE_MAGNITUDE)) ||
		(row->dtype == DT_f64 && kernels->accumulators->any_outside(line, own.width, safe)))
		TRY(scale_row(cx, state, line));
	if (state->rows + state->pending == 0)
		memcpy(own.origin, line, own.width * sizeof(f64));
	update(cx, OP_subtract, line, own.origin, own.width);
	/* These parts need no scaling: beside the spread of a scaled column they are nothing. */
	if (dtype_exceeds_f64(row->dtype))
		kernels->accumulators->add_rounded_parts(line, row->data, row->count, row->dtype == DT_i64);
	state->pending++;
	state->dtypes |= dtype_set_of(row->dtype);
	return true;
}

/* Counts `added` rows with this mean. Replaces `mean` with the extra row of Chan's formula. */
static void
merge_mean(Covariance *state, f64 *mean, i64 added)
{
	Parts own = parts_of(state);
	f64 share = (f64) added / (f64) (state->rows + added);
	f64 scale = sqrt((f64) state->rows * share);

	for (size_t i = 0; i < own.width; i++)
	{
		f64 gap = mean[i] - own.mean[i];

		own.mean[i] += gap * share;
		mean[i] = gap * scale;
	}
	state->rows += added;
}

/* BLAS cannot be interrupted, so a wide triangle is updated a band of rows at a time. */
static bool
add_outer_products(Context *cx, const Parts *own, const f64 *lines, size_t count)
{
	int width = (int) own->width;
	int band = (int) LESSER(own->width,
							BAND_PRODUCTS / (count + PRODUCTS_PER_VISIT) / GREATER(own->width, 1));
	void *syrk = NULL;
	void *gemm = NULL;

	ASSERT(count <= BLOCK_ROWS + 1 && (band > 0 || width == 0));
	TRY(blas_symbol(cx, "cblas_dsyrk", &syrk) &&
		(band == width || blas_symbol(cx, "cblas_dgemm", &gemm)));
	for (int first = 0; first < width; first += band)
	{
		int rows = LESSER(band, width - first);
		f64 *diagonal = own->products + (size_t) first * (own->width + 1);

		TRY(context_continue(cx));
		((__typeof__(cblas_dsyrk) *) syrk)(CblasRowMajor, CblasUpper, CblasTrans, rows, (int) count,
										   1, lines + first, width, 1, diagonal, width);
		if (first + rows < width)
			((__typeof__(cblas_dgemm) *) gemm)(
				CblasRowMajor, CblasTrans, CblasNoTrans, rows, width - first - rows, (int) count, 1,
				lines + first, width, lines + first + rows, width, 1, diagonal + rows, width);
	}
	return true;
}

bool
covariance_flush(Context *cx, Covariance *state)
{
	size_t rows = state->pending;

	if (rows == 0)
		return true;

	Parts own = parts_of(state);
	f64 *mean = memset(own.block + rows * own.width, 0, own.width * sizeof(f64));

	for (size_t row = 0; row < rows; row++)
		update(cx, OP_add, mean, own.block + row * own.width, own.width);
	for (size_t i = 0; i < own.width; i++)
		mean[i] /= (f64) rows;
	for (size_t row = 0; row < rows; row++)
		update(cx, OP_subtract, own.block + row * own.width, mean, own.width);
	merge_mean(state, mean, (i64) rows);
	state->pending = 0;
	return add_outer_products(cx, &own, own.block, rows + 1);
}

bool
covariance_compact(Context *cx, const Covariance *state, Covariance **compact)
{
	Covariance *flushed = NULL;

	if (state->pending == 0)
		return copy_with_capacity(cx, state, 0, compact);
	TRY(copy_with_capacity(cx, state, state->pending, &flushed) && covariance_flush(cx, flushed));
	flushed->capacity = 0;
	*compact = flushed;
	return true;
}

/* Gives two states the same exponents. */
static bool
match_exponents(Context *cx, Covariance *a, Covariance *b)
{
	f64 *of_a = parts_of(a).exponents;
	f64 *of_b = parts_of(b).exponents;

	a->is_scaled = true;
	for (size_t i = 0; i < (size_t) a->width; i++)
	{
		if (is_all_zeros(a, i))
			of_a[i] = of_b[i];
		else if (is_all_zeros(b, i))
			of_b[i] = of_a[i];
		TRY(raise_exponent(cx, a, i, (int) of_b[i]) && raise_exponent(cx, b, i, (int) of_a[i]));
	}
	return true;
}

bool
covariance_combine(Context *cx, Covariance *state, const Covariance *other)
{
	TRY(check_row_shape(cx, &(Shape){1, {state->width}}, &(Shape){1, {other->width}}));
	if (state->rows + other->rows > MAX_ROWS)
		return FAIL(cx, STATUS_RANGE, "too many rows for one aggregate");
	if (state->is_scaled || other->is_scaled || other->pending > 0)
	{
		Covariance *copy = NULL;

		TRY(covariance_compact(cx, other, &copy));
		TRY(!(state->is_scaled || other->is_scaled) || match_exponents(cx, state, copy));
		other = copy;
	}

	Parts own = parts_of(state);
	Parts theirs = parts_of(other);
	f64 *mean = NULL;

	TRY(ALLOCATE(cx, mean, own.width));
	for (size_t i = 0; i < own.width; i++)
	{
		size_t diagonal = i * own.width + i;

		TRY(context_continue(cx));
		update(cx, OP_add, own.products + diagonal, theirs.products + diagonal, own.width - i);
		mean[i] = (theirs.origin[i] - own.origin[i]) + theirs.mean[i];
	}
	state->dtypes |= other->dtypes;
	merge_mean(state, mean, other->rows);
	return add_outer_products(cx, &own, mean, 1);
}

/* Allocates the matrix, and room for a line of float64. */
static bool
start_matrix(Context *cx, const Covariance *state, Tensor *result, f64 **line)
{
	DType dtype = dtype_real(dtype_set_promote(state->dtypes));

	return tensor_new(cx, dtype, &(Shape){2, {state->width, state->width}}, result) &&
		   ALLOCATE(cx, *line, state->width);
}

static inline f64
product_at(const Parts *own, size_t i, size_t j)
{
	return own->products[LESSER(i, j) * own->width + GREATER(i, j)];
}

static bool
write_line(Context *cx, const Tensor *result, size_t index, const f64 *line)
{
	size_t width = (size_t) result->shape.lengths[1];

	kernels_cast(cx->host->kernels, tensor_at(result, index * width), result->dtype, line, DT_f64,
				 width);
	return context_continue(cx);
}

bool
covariance_matrix(Context *cx, const Covariance *state, Tensor *result)
{
	Parts own = parts_of(state);
	f64 *line = NULL;

	ASSERT(state->pending == 0);
	TRY(start_matrix(cx, state, result, &line));
	for (size_t i = 0; i < own.width; i++)
	{
		for (size_t j = 0; j < own.width; j++)
			line[j] = product_at(&own, i, j) / (f64) (state->rows - 1);
		for (size_t j = 0; state->is_scaled && j < own.width; j++)
			line[j] = ldexp(line[j], (int) (own.exponents[i] + own.exponents[j]));
		TRY(write_line(cx, result, i, line));
	}
	return true;
}

/* The columns' exponents cancel. A column without spread gives 0 / 0, which is NaN. */
bool
correlation_matrix(Context *cx, const Covariance *state, Tensor *result)
{
	Parts own = parts_of(state);
	f64 *spreads = NULL;
	f64 *line = NULL;

	TRY(start_matrix(cx, state, result, &line) && ALLOCATE(cx, spreads, own.width));
	for (size_t i = 0; i < own.width; i++)
		spreads[i] = sqrt(product_at(&own, i, i));
	for (size_t i = 0; i < own.width; i++)
	{
		for (size_t j = 0; j < own.width; j++)
		{
			f64 ratio = product_at(&own, i, j) / (spreads[i] * spreads[j]);

			/* Rounding must not move the diagonal from 1, nor take anything past it. */
			line[j] = isnan(ratio) ? ratio : i == j ? 1 : fmax(-1, fmin(ratio, 1));
		}
		TRY(write_line(cx, result, i, line));
	}
	return true;
}

bool
covariance_scatter(Context *cx, const Covariance *state, Scatter *scatter)
{
	Parts own = parts_of(state);
	bool is_finite = true;

	ASSERT(state->pending == 0);
	*scatter = (Scatter){.rows = state->rows, .width = own.width};
	TRY(ALLOCATE(cx, scatter->mean, own.width) &&
		ALLOCATE(cx, scatter->products, own.width * own.width));
	for (size_t i = 0; i < own.width; i++)
	{
		f64 *line = scatter->products + i * own.width;

		TRY(context_continue(cx));
		scatter->mean[i] = ldexp(own.origin[i] + own.mean[i], (int) own.exponents[i]);
		is_finite &= fabs(scatter->mean[i]) <= DBL_MAX;
		for (size_t j = 0; j < own.width; j++)
		{
			line[j] = product_at(&own, i, j);
			if (state->is_scaled)
				line[j] = ldexp(line[j], (int) (own.exponents[i] + own.exponents[j]));
			is_finite &= fabs(line[j]) <= DBL_MAX;
		}
	}
	return is_finite || FAIL(cx, STATUS_RANGE, "the rows' sums of squares overflow float64");
}

static bool
is_valid_header(const Covariance *state)
{
	size_t width = (size_t) state->width;

	return state->is_scaled <= 1 && state->dtypes != 0 && state->dtypes >> DTYPE_COUNT == 0 &&
		   state->rows >= 0 && state->rows <= MAX_ROWS && state->rows + state->pending > 0 &&
		   state->width >= 0 && width * width <= MAX_DATA_BYTES / sizeof(f64) &&
		   state->pending <= state->capacity && state->capacity <= BLOCK_ROWS &&
		   state->capacity * width * width <= BLOCK_PRODUCTS;
}

bool
covariance_check(Context *cx, const void *value, size_t size, Status status)
{
	const Covariance *state = value;

	TRY(check_state_size(cx, size, sizeof(Covariance), status));
	if (state->version != COVARIANCE_VERSION)
		return fail_state(cx, status, "Its format version is unknown.");
	if (!is_valid_header(state))
		return fail_state(cx, status, "Its header is malformed.");
	if (size != covariance_size(state))
		return fail_state(cx, status, "Its size does not match its shape.");

	Parts own = parts_of(state);

	for (size_t i = 0; i < own.width; i++)
	{
		f64 exponent = own.exponents[i];

		if (!(fabs(exponent) <= MAX_EXPONENT * state->is_scaled) || exponent != floor(exponent) ||
			product_at(&own, i, i) < 0)
			return fail_state(cx, status,
							  "It holds an exponent or a sum of squares that no rows give.");
	}
	return true;
}
