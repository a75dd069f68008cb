/* Handing matrices to LAPACK and taking them back. */
#include "core/linalg/lapack.h"

/* LAPACK multiplies a side by a block size of up to 64, in 32 bits. */
#define MAX_SIDE (1 << 24)
/* No routine needs more workspace than this many matrices and a little, though some ask for it. */
#define MAX_WORK_MATRICES 8
#define MAX_WORK_EXTRA (1 << 20)
/* About how many elements are transposed between checks for an interrupt. */
#define TRANSPOSE_ELEMENTS ((size_t) 1 << 18)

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
check_size(Lapack *lapack, int limit)
{
	Context *cx = lapack->cx;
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
lapack_start(Lapack *lapack, Context *cx, const char *function, int limit, const Tensor *a,
			 const Tensor *b, unsigned needs)
{
	*lapack = (Lapack){.cx = cx, .function = function};
	TRY(check_shapes(lapack, &a->shape, b != NULL ? &b->shape : NULL, needs));
	lapack->a = batch_of(a);
	if (b != NULL)
		lapack->b = batch_of(b);
	TRY(check_size(lapack, limit));
	lapack->dtype = a->dtype == DT_f32 && (b == NULL || b->dtype == DT_f32) ? DT_f32 : DT_f64;
	return ALLOCATE(lapack->cx, lapack->scratch, lapack->scratch_count);
}

bool
lapack_new_result(Lapack *lapack, const Shape *batch, int rows, int columns, Tensor *result)
{
	Shape shape = *batch;

	shape.lengths[shape.rank++] = rows;
	if (columns != NO_AXIS)
		shape.lengths[shape.rank++] = columns;
	return tensor_new(lapack->cx, lapack->dtype, &shape, result);
}

static bool
all_finite(const f64 *values, size_t count)
{
	bool finite = true;

	for (size_t i = 0; i < count; i++)
		finite &= fabs(values[i]) <= DBL_MAX;
	return finite;
}

/* out[r * out_stride + c] = in[c * in_stride + r] */
static bool
transpose(Context *cx, f64 *out, int out_stride, const f64 *in, int in_stride, int rows,
		  int columns)
{
	size_t step = 16 + TRANSPOSE_ELEMENTS / (size_t) GREATER(columns, 1) / 16 * 16;

	for (size_t row = 0; row < (size_t) rows; row += step)
	{
		TRY(context_continue(cx));
		cx->host->kernels->layout->transpose[sizeof(f64)](
			out + row * (size_t) out_stride, out_stride, in + row, in_stride,
			LESSER(step, (size_t) rows - row), (size_t) columns);
	}
	return true;
}

/* An infinity can hang LAPACK, and it reports success on NaN. */
bool
lapack_load(Lapack *lapack, const Batch *batch, size_t index, f64 *matrix, int stride)
{
	Context *cx = lapack->cx;
	size_t count = (size_t) batch->rows * (size_t) batch->columns;

	TRY(convert_elements(cx, lapack->scratch, DT_f64, tensor_at(batch->tensor, index * count),
						 batch->tensor->dtype, count, CAST_ROUND));
	if (!all_finite(lapack->scratch, count))
	{
		error_set(cx, STATUS_DATA, "%s cannot take NaN or an infinity", lapack->function);
		return FAIL_HINT(cx, "To replace them, use nan_to_num().");
	}
	return transpose(cx, matrix, stride, lapack->scratch, batch->columns, batch->columns,
					 batch->rows);
}

bool
lapack_check_result(Lapack *lapack, const f64 *values, size_t count)
{
	return all_finite(values, count) ||
		   FAIL(lapack->cx, STATUS_RANGE, "%s overflows float64", lapack->function);
}

bool
lapack_store(Lapack *lapack, const f64 *matrix, int stride, int rows, int columns,
			 const Tensor *result, size_t index)
{
	size_t count = (size_t) rows * (size_t) columns;

	TRY(transpose(lapack->cx, lapack->scratch, columns, matrix, stride, rows, columns));
	TRY(lapack_check_result(lapack, lapack->scratch, count));
	/* The sign of a zero is an accident of the algorithm, and adding 0 clears it. */
	for (size_t i = 0; i < count; i++)
		lapack->scratch[i] += 0.0;
	return convert_elements(lapack->cx, tensor_at(result, index * count), result->dtype,
							lapack->scratch, DT_f64, count, CAST_EXPLICIT);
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
