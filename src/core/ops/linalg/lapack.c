/* Handing matrices to LAPACK and taking them back. */
#include "core/ops/linalg/lapack.h"

/* LAPACK multiplies a side by a block size of up to 64, in 32 bits. */
#define MAX_SIDE (1 << 24)
/* No routine needs more workspace than this many matrices and a little, though some ask for it. */
#define MAX_WORK_MATRICES 8
#define MAX_WORK_EXTRA (1 << 20)
/* About how many elements are transposed between checks for an interrupt. */
#define TRANSPOSE_ELEMENTS ((size_t) 1 << 18)
/* The most multiplications, and the most elements, in one step of right-hand sides. */
#define STEP_PRODUCTS ((size_t) 1 << 27)
#define STEP_ELEMENTS ((size_t) 1 << 18)

static Batch
batch_of(const Tensor *tensor)
{
	Batch batch = {.tensor = tensor, .shape = tensor->shape};
	int rank = tensor->shape.rank;

	batch.shape.rank = GREATER(rank - 2, 0);
	batch.count = shape_count(&batch.shape);
	batch.rows = tensor->shape.lengths[batch.shape.rank];
	batch.columns = rank > 1 ? tensor->shape.lengths[rank - 1] : 1;
	return batch;
}

static bool
check_shapes(const Lapack *lapack, const Shape *a, const Shape *b, unsigned needs)
{
	Context *cx = lapack->cx;
	bool single = (needs & NEEDS_SINGLE) != 0;
	bool square = (needs & NEEDS_SQUARE) != 0;

	if (a->rank < 2 || (single && a->rank > 2) ||
		(square && a->lengths[a->rank - 1] != a->lengths[a->rank - 2]))
	{
		error_set(cx, STATUS_DATA, "%s needs a %smatrix, not shape %s", lapack->function,
				  square ? "square " : "", shape_text(a).text);
		if (single && a->rank > 2)
			error_hint(cx, "To take a batch one matrix at a time, use unstack().");
		return false;
	}
	if (b != NULL && (b->rank == 0 || (single && b->rank > 2) ||
					  b->lengths[GREATER(b->rank - 2, 0)] != a->lengths[a->rank - 2]))
	{
		error_set(cx, STATUS_DATA, "%s cannot pair shapes %s and %s", lapack->function,
				  shape_text(a).text, shape_text(b).text);
		return FAIL_DETAIL(cx, "The second must be a vector or a matrix with as many rows as the "
							   "first.");
	}
	return true;
}

static bool
check_size(Lapack *lapack)
{
	Context *cx = lapack->cx;
	int limit = cx->host->lapack_limit;
	int rows = lapack->a.rows;
	int columns = lapack->a.columns;
	int longer = GREATER(rows, columns);
	int width = GREATER(LESSER(rows, columns), lapack->b.columns);

	lapack->scratch_count = (size_t) longer * (size_t) width;
	if (GREATER(longer, width) > MAX_SIDE || lapack->scratch_count > MAX_DATA_BYTES / sizeof(f64))
	{
		error_set(cx, STATUS_LIMIT, "matrices are too large for %s", lapack->function);
		return FAIL_DETAIL(cx, "Each may have %d rows or columns, and take %zu MiB as float64.",
						   MAX_SIDE, MAX_DATA_BYTES >> 20);
	}

	f64 work = (f64) rows * columns * width;

	if (work <= (f64) limit * limit * limit)
		return true;
	error_set(cx, STATUS_LIMIT, "%s of a %d by %d matrix exceeds tensor.lapack_limit",
			  lapack->function, rows, columns);
	error_detail(cx, "It is the work of a square matrix of side %.0f, and the limit is %d.",
				 GREATER(ceil(cbrt(work) - 1e-9), limit + 1), limit);
	return FAIL_HINT(cx, "A superuser can raise the limit. The work cannot be canceled once it "
						 "has started.");
}

bool
lapack_describe(Lapack *lapack, Context *cx, const char *function, const Tensor *a, const Tensor *b,
				unsigned needs)
{
	*lapack = (Lapack){.cx = cx, .function = function};
	TRY(check_shapes(lapack, &a->shape, b != NULL ? &b->shape : NULL, needs));
	lapack->a = batch_of(a);
	if (b != NULL)
		lapack->b = batch_of(b);
	lapack->dtype = a->dtype == DT_f32 && (b == NULL || b->dtype == DT_f32) ? DT_f32 : DT_f64;
	return check_size(lapack);
}

bool
lapack_start(Lapack *lapack, Context *cx, const char *function, const Tensor *a, const Tensor *b,
			 unsigned needs)
{
	return lapack_describe(lapack, cx, function, a, b, needs) &&
		   ALLOCATE(cx, lapack->scratch, lapack->scratch_count);
}

void
lapack_infer(const Lapack *lapack, const Shape *batch, int rows, int columns, Tensor *result)
{
	result->dtype = lapack->dtype;
	result->shape = *batch;
	result->shape.lengths[result->shape.rank++] = rows;
	if (columns != NO_AXIS)
		result->shape.lengths[result->shape.rank++] = columns;
}

static bool
all_finite(const f64 *values, size_t count)
{
	bool finite = true;

	for (size_t i = 0; i < count; i++)
		finite &= fabs(values[i]) <= DBL_MAX;
	return finite;
}

/* How many rows of a range to convert and transpose between checks for an interrupt. */
static int
rows_per_piece(ColumnRange range)
{
	return (int) (16 + TRANSPOSE_ELEMENTS / (size_t) GREATER(range.count, 1) / 16 * 16);
}

/* Converts `rows` rows of `columns` elements. The strides are in elements. */
static bool
convert_rows(Context *cx, void *out, DType to, int out_stride, const void *in, DType from,
			 int in_stride, int rows, int columns)
{
	bool contiguous = out_stride == columns && in_stride == columns;
	size_t count = (size_t) columns * (size_t) (contiguous ? rows : 1);

	for (size_t row = 0; row < (size_t) (contiguous ? 1 : rows); row++)
		TRY(convert_elements(cx, (char *) out + row * (size_t) out_stride * dtype_size(to), to,
							 (const char *) in + row * (size_t) in_stride * dtype_size(from), from,
							 count, CAST_EXPLICIT));
	return true;
}

/* Where a range starts in `row` of matrix `index`, in a batch of matrices that have `rows` rows. */
static size_t
range_offset(ColumnRange range, size_t index, int rows, int row)
{
	return (index * (size_t) rows + (size_t) row) * (size_t) range.total + (size_t) range.first;
}

/* An infinity can hang LAPACK, and it reports success on NaN. */
bool
lapack_load_columns(Lapack *lapack, const Batch *batch, size_t index, ColumnRange range,
					f64 *matrix, int stride)
{
	Context *cx = lapack->cx;
	const Tensor *tensor = batch->tensor;

	for (int row = 0; row < batch->rows; row += rows_per_piece(range))
	{
		int rows = LESSER(rows_per_piece(range), batch->rows - row);

		TRY(context_continue(cx));
		TRY(convert_rows(cx, lapack->scratch, DT_f64, range.count,
						 tensor_at(tensor, range_offset(range, index, batch->rows, row)),
						 tensor->dtype, range.total, rows, range.count));
		if (!all_finite(lapack->scratch, (size_t) rows * (size_t) range.count))
		{
			error_set(cx, STATUS_DATA, "%s cannot take NaN or an infinity", lapack->function);
			return FAIL_HINT(cx, "To replace them, use nan_to_num().");
		}
		cx->host->kernels->layout->transpose[sizeof(f64)](matrix + row, stride, lapack->scratch,
														  range.count, (size_t) range.count,
														  (size_t) rows);
	}
	return true;
}

bool
lapack_load(Lapack *lapack, const Batch *batch, size_t index, f64 *matrix, int stride)
{
	return lapack_load_columns(lapack, batch, index,
							   (ColumnRange){0, batch->columns, batch->columns}, matrix, stride);
}

bool
lapack_check_result(Lapack *lapack, const f64 *values, size_t count)
{
	return all_finite(values, count) ||
		   FAIL(lapack->cx, STATUS_RANGE, "%s overflows float64", lapack->function);
}

bool
lapack_store_columns(Lapack *lapack, const f64 *matrix, int stride, int rows, ColumnRange range,
					 const Tensor *result, size_t index)
{
	Context *cx = lapack->cx;

	for (int row = 0; row < rows; row += rows_per_piece(range))
	{
		int piece = LESSER(rows_per_piece(range), rows - row);
		size_t count = (size_t) piece * (size_t) range.count;

		TRY(context_continue(cx));
		cx->host->kernels->layout->transpose[sizeof(f64)](lapack->scratch, range.count,
														  matrix + row, stride, (size_t) piece,
														  (size_t) range.count);
		TRY(lapack_check_result(lapack, lapack->scratch, count));
		/* The sign of a zero is an accident of the algorithm, and adding 0 clears it. */
		for (size_t i = 0; i < count; i++)
			lapack->scratch[i] += 0.0;
		TRY(convert_rows(cx, tensor_at(result, range_offset(range, index, rows, row)),
						 result->dtype, range.total, lapack->scratch, DT_f64, range.count, piece,
						 range.count));
	}
	return true;
}

bool
lapack_store(Lapack *lapack, const f64 *matrix, int stride, int rows, int columns,
			 const Tensor *result, size_t index)
{
	return lapack_store_columns(lapack, matrix, stride, rows, (ColumnRange){0, columns, columns},
								result, index);
}

int
lapack_columns_per_step(const Lapack *lapack, int total)
{
	size_t rows = (size_t) GREATER(lapack->a.rows, 1);
	size_t columns = (size_t) GREATER(lapack->a.columns, 1);
	size_t most = LESSER(STEP_PRODUCTS / (rows * columns), STEP_ELEMENTS / GREATER(rows, columns));

	return (int) GREATER(LESSER(most, (size_t) total), 1);
}

void
lapack_query_workspace(Lapack *lapack)
{
	lapack->work = &lapack->work_wanted;
	lapack->work_count = -1;
}

bool
lapack_allocate_workspace(Lapack *lapack)
{
	f64 most = (f64) (MAX_WORK_MATRICES * lapack->scratch_count + MAX_WORK_EXTRA);

	TRY(lapack_succeeded(lapack, "it has no workspace"));
	lapack->work_count = (int) LESSER(lapack->work_wanted, most);
	return ALLOCATE(lapack->cx, lapack->work, lapack->work_count);
}

bool
lapack_succeeded(Lapack *lapack, const char *cause)
{
	if (lapack->info < 0)
		return FAIL(lapack->cx, STATUS_UNAVAILABLE, "LAPACK refused argument %d of a call for %s",
					-lapack->info, lapack->function);
	return lapack->info == 0 ||
		   FAIL(lapack->cx, STATUS_DATA, "%s has no answer: %s", lapack->function, cause);
}
