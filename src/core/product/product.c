/* Matrix products: from shapes to the layout that BLAS wants. */
#include "core/product/product.h"

#include "core/base/walk.h"
#include "core/offload/offload.h"
#include "core/product/exact.h"

/* A vector is a row on the left and a column on the right. */
static Walk
walk_of_matrices(const Multiplicand *given, bool is_left)
{
	Walk walk = walk_of_shape(&given->shape);

	ASSERT(walk.rank >= 1);
	ASSERT(!given->operand->is_transposed || walk.rank == 2);
	if (walk.rank == 1)
		return is_left ? (Walk){2, {1, walk.lengths[0]}, {1, 1}}
					   : (Walk){2, {walk.lengths[0], 1}, {1, 1}};
	if (given->operand->is_transposed)
		walk = (Walk){2, {walk.lengths[0], walk.lengths[1]}, {1, walk.lengths[0]}};
	if (given->transpose)
	{
		swap_last_two(walk.lengths, walk.rank);
		swap_last_two(walk.strides, walk.rank);
	}
	return walk;
}

static void
make_factor(const Multiplicand *given, const Walk *walk, const Shape *batch, Factor *factor)
{
	i32 rows = walk->lengths[walk->rank - 2];
	i32 columns = walk->lengths[walk->rank - 1];
	i32 row_stride = walk->strides[walk->rank - 2];
	i32 column_stride = walk->strides[walk->rank - 1];

	factor->data = given->operand->tensor.data;
	factor->dtype = given->operand->tensor.dtype;
	factor->count = shape_count(&given->shape);
	factor->identity = operand_identity(given->operand);
	factor->transposed = column_stride != 1 && columns > 1;
	factor->stride = (size_t) (factor->transposed ? column_stride
							   : rows > 1		  ? row_stride
												  : columns);
	factor->batch.rank = batch->rank;
	for (int axis = 0; axis < batch->rank; axis++)
	{
		int own = axis - (batch->rank - (walk->rank - 2));

		factor->batch.lengths[axis] = batch->lengths[axis];
		factor->batch.strides[axis] = own >= 0 && walk->lengths[own] > 1 ? walk->strides[own] : 0;
	}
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

static Tensor
elements_of(const Factor *factor)
{
	return (Tensor){.dtype = factor->dtype, .count = factor->count, .data = (void *) factor->data};
}

static bool
run_product(const ProductJob *job)
{
	return job->cx->host->gpu == NULL ? tiles_multiply(job) : offload_product(job);
}

bool
product_run(Context *cx, const Multiplicand *a, const Multiplicand *b, const Tensor *result,
			Runner *epilogue)
{
	static const ProductMethods methods = {tile_pack, tile_finish, tiles_multiply};
	Walk left = walk_of_matrices(a, true);
	Walk right = walk_of_matrices(b, false);
	Shape batch = result->shape;
	ProductJob job = {.cx = cx,
					  .result = result,
					  .epilogue = epilogue,
					  .a = a->operand,
					  .b = b->operand,
					  .rows_are_vectors = a->operand->is_batched,
					  .methods = &methods};
	Product *product = &job.product;
	int mark = cx->held_count;

	batch.rank = GREATER(left.rank, right.rank) - 2;
	product->batches = shape_count(&batch);
	product->m = (size_t) left.lengths[left.rank - 2];
	product->k = (size_t) left.lengths[left.rank - 1];
	product->n = (size_t) right.lengths[right.rank - 1];
	product->computed = dtype_computed_in(result->dtype);
	ASSERT(product->k == (size_t) right.lengths[right.rank - 2]);
	ASSERT(result->count == product->batches * product->m * product->n);
	if (result->count == 0 || product->k == 0)
		return fill_with_zeros(&job);
	make_factor(a, &left, &batch, &product->a);
	make_factor(b, &right, &batch, &product->b);
	if (result->dtype == DT_i64)
	{
		Tensor factors[] = {elements_of(&product->a), elements_of(&product->b)};

		TRY(exact_dtype(cx, &factors[0], &factors[1], product->k, &product->computed));
	}
	if (product->batches > 1)
		stack_batches(product);
	TRY(product->computed == DT_i64 ? exact_multiply(&job) : run_product(&job));
	context_release(cx, mark);
	return true;
}
