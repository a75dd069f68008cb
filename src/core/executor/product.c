/* Matrix products: from shapes and strides to the layout that BLAS wants. */
#include "core/executor/product.h"

#include "core/base/walk.h"
#include "core/executor/offload.h"
#include "core/executor/product_exact.h"

DType
product_dtype(DType a, DType b)
{
	return dtype_is_float(a) || dtype_is_float(b) ? dtype_promote(a, b) : DT_i64;
}

bool
product_shape(Context *cx, const Shape *a, const Shape *b, Shape *result)
{
	Shape left = *a;
	Shape right = *b;

	left.rank = GREATER(a->rank - 2, 0);
	right.rank = GREATER(b->rank - 2, 0);
	if (a->rank == 0 || b->rank == 0 || a->lengths[a->rank - 1] != b->lengths[right.rank] ||
		!shape_broadcast(cx, &left, &right, result))
	{
		error_set(cx, STATUS_DATA, "cannot multiply matrices of shapes %s and %s",
				  shape_text(a).text, shape_text(b).text);
		if (a->rank == 0 || b->rank == 0)
			return FAIL_HINT(cx, "To scale by a number, use the * operator.");
		if (a->lengths[a->rank - 1] == b->lengths[right.rank])
			return FAIL_DETAIL(cx, "Their batch axes do not broadcast.");
		return FAIL_DETAIL(cx, "After any transposing, the inner lengths are %d and %d.",
						   a->lengths[a->rank - 1], b->lengths[right.rank]);
	}
	if (a->rank > 1)
		result->lengths[result->rank++] = a->lengths[a->rank - 2];
	if (b->rank > 1)
		result->lengths[result->rank++] = b->lengths[b->rank - 1];
	return true;
}

/* A vector is a row on the left and a column on the right. */
static Walk
as_matrices(const Walk *walk, bool is_left)
{
	if (walk->rank > 1)
		return *walk;
	return is_left ? (Walk){2, {1, walk->lengths[0]}, {1, 1}}
				   : (Walk){2, {walk->lengths[0], 1}, {1, 1}};
}

/* Says whether one of the last two axes is contiguous, as BLAS needs. */
static bool
find_lines(const Walk *walk, Factor *factor)
{
	i32 rows = walk->lengths[walk->rank - 2];
	i32 columns = walk->lengths[walk->rank - 1];
	i32 row_stride = walk->strides[walk->rank - 2];
	i32 column_stride = walk->strides[walk->rank - 1];

	factor->transposed = column_stride != 1 && columns > 1;
	factor->stride = (size_t) (factor->transposed ? column_stride
							   : rows > 1		  ? row_stride
												  : columns);
	return !factor->transposed || row_stride == 1 || rows == 1;
}

static bool
make_factor(Context *cx, const Operand *operand, Walk walk, const Shape *batch, DType computed,
			Factor *factor)
{
	factor->data = operand->tensor.data;
	factor->dtype = operand->tensor.dtype;
	factor->count = operand->tensor.count;
	factor->identity = operand->memo != NULL ? operand->memo->identity : 0;
	if (!find_lines(&walk, factor))
	{
		Tensor copy;

		TRY(tensor_gather(cx, factor->dtype, &walk, factor->data, &copy));
		factor->data = copy.data;
		factor->identity = 0;
		walk = walk_of_shape(&copy.shape);
		find_lines(&walk, factor);
	}
	else if ((factor->dtype != computed || worth_aligning(operand)) && computed != DT_i64 &&
			 operand_can_remember(operand, computed))
	{
		TRY(operand_converted(cx, operand, computed, &factor->data));
		factor->dtype = computed;
	}
	factor->batch.rank = batch->rank;
	for (int axis = 0; axis < batch->rank; axis++)
	{
		int own = axis - (batch->rank - (walk.rank - 2));

		factor->batch.lengths[axis] = batch->lengths[axis];
		factor->batch.strides[axis] = own >= 0 && walk.lengths[own] > 1 ? walk.strides[own] : 0;
	}
	return true;
}

/* Many left matrices, end to end, times one right matrix are one tall product. */
static void
stack_batches(Product *product)
{
	Walk left = product->a.batch = walk_merged(&product->a.batch);
	Walk right = product->b.batch = walk_merged(&product->b.batch);

	if (right.rank == 1 && right.strides[0] == 0 && left.rank == 1 && !product->a.transposed &&
		(size_t) left.strides[0] == product->m * product->a.stride)
	{
		product->m *= product->batches;
		product->batches = 1;
	}
}

static bool
fill_with_zeros(const ProductJob *job)
{
	const size_t piece = (size_t) 1 << 18;

	for (size_t done = 0; done < job->result->count; done += piece)
	{
		size_t count = LESSER(piece, job->result->count - done);
		void *out = tensor_at(job->result, done);

		TRY(context_continue(job->cx));
		memset(out, 0, count * dtype_size(job->result->dtype));
		if (job->epilogue != NULL)
			TRY(runner_run(job->cx, job->epilogue, done, count, out));
	}
	return true;
}

bool
product_run(Context *cx, const View *a, const View *b, const Tensor *result, Runner *epilogue)
{
	Walk left = as_matrices(&a->walk, true);
	Walk right = as_matrices(&b->walk, false);
	Shape batch = result->shape;
	ProductJob job;
	Product *product = &job.product;
	int mark = cx->held_count;

	job.cx = cx;
	job.result = result;
	job.epilogue = epilogue;
	batch.rank = GREATER(left.rank, right.rank) - 2;
	product->batches = shape_count(&batch);
	product->m = (size_t) left.lengths[left.rank - 2];
	product->k = (size_t) left.lengths[left.rank - 1];
	product->n = (size_t) right.lengths[right.rank - 1];
	product->computed = dtype_computed_in(result->dtype);
	if (result->count == 0 || product->k == 0)
		return fill_with_zeros(&job);
	if (result->dtype == DT_i64)
		TRY(exact_dtype(cx, &a->operand->tensor, &b->operand->tensor, product->k,
						&product->computed));
	TRY(make_factor(cx, a->operand, left, &batch, product->computed, &product->a));
	TRY(make_factor(cx, b->operand, right, &batch, product->computed, &product->b));
	if (product->batches > 1)
		stack_batches(product);
	TRY(product->computed == DT_i64 ? exact_multiply(&job) : run_product(&job));
	context_release(cx, mark);
	return true;
}
