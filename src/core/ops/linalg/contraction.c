/*
 * Multiplying tensors whose axes have labels, and summing over some of those labels.
 *
 * The labels of two terms fall into four groups: those that both have and that are kept, those that
 * both have and that are summed over, and those of each term alone. Each group becomes one axis of
 * a stack of matrix products. A term is copied only if its axes do not already lie in those groups.
 *
 * No choice here that could change a sum's order looks at the rows of a batch, so a row gets the
 * same bits in a batch as alone.
 */
#include "core/ops/linalg/contraction.h"

#include "core/base/convert.h"
#include "core/product/product.h"

#define BLOCK 1024

/* The labels of a stack of matrix products: [stack, rows, inner] times [stack, inner, columns]. */
typedef struct Groups
{
	Labels stack;
	Labels rows;
	Labels inner;
	Labels columns;
} Groups;

/* One side of such a product, whose data is dense. */
typedef struct Matrices
{
	Operand operand;
	Multiplicand side;
	size_t row_stride;
} Matrices;

static size_t
element_count(const Contractor *contractor, const Labels *labels)
{
	size_t count = 1;

	for (int i = 0; i < labels->count; i++)
		count *= (size_t) contractor->lengths[labels->items[i]];
	return count;
}

static Labels
labels_among(const Labels *labels, LabelSet set)
{
	Labels chosen = {0};

	for (int i = 0; i < labels->count; i++)
		if ((set & label_set_of(labels->items[i])) != 0)
			chosen.items[chosen.count++] = labels->items[i];
	return chosen;
}

static bool
join_labels(Context *cx, const Labels *first, const Labels *second, const Labels *third,
			Labels *joined)
{
	const Labels *parts[] = {first, second, third};

	TRY(shape_check_rank(cx, first->count + second->count + third->count));
	*joined = (Labels){0};
	for (int part = 0; part < COUNT_OF(parts); part++)
		for (int i = 0; i < parts[part]->count; i++)
			joined->items[joined->count++] = parts[part]->items[i];
	return true;
}

/* Visits one row's value with its axes in this order. It repeats along a label that it lacks. */
static Walk
walk_in_order(const Contractor *contractor, const Term *term, const Labels *order)
{
	Walk walk = {.rank = order->count};

	for (int axis = 0; axis < order->count; axis++)
	{
		walk.lengths[axis] = contractor->lengths[order->items[axis]];
		for (int own = 0; own < term->labels.count; own++)
			if (term->labels.items[own] == order->items[axis])
				walk.strides[axis] = term->strides[own];
	}
	return walk;
}

/* The same for `rows` rows, on the fewest axes. */
static bool
walk_over_rows(const Contractor *contractor, const Term *term, const Labels *order, size_t rows,
			   Walk *walk)
{
	*walk = walk_in_order(contractor, term, order);
	if (rows > 1)
	{
		TRY(shape_check_rank(contractor->cx, walk->rank + 1));
		*walk = walk_of_rows(walk, rows, term->row_stride);
	}
	*walk = walk_merged(walk);
	return true;
}

static bool
lies_in_order(const Contractor *contractor, const Term *term, const Labels *order)
{
	Walk walk = walk_in_order(contractor, term, order);
	i64 expected = 1;

	for (int axis = walk.rank - 1; axis >= 0; expected *= walk.lengths[axis--])
		TRY(walk.strides[axis] == expected);
	return true;
}

static size_t
rows_of(const Contractor *contractor, const Term *term)
{
	return term->row_stride > 0 ? contractor->rows : 1;
}

/* The term's elements in that order, for all its rows. They are copied only if they must be. */
static bool
arrange(const Contractor *contractor, const Term *term, const Labels *order, Operand *dense)
{
	size_t rows = rows_of(contractor, term);
	Walk walk;

	dense->kind = OPERAND_TENSOR;
	if (!lies_in_order(contractor, term, order))
		return walk_over_rows(contractor, term, order, rows, &walk) &&
			   tensor_gather(contractor->cx, term->dtype, &walk, term->data, &dense->tensor);
	dense->tensor.dtype = term->dtype;
	dense->tensor.count = rows * element_count(contractor, order);
	dense->tensor.data = (void *) term->data;
	dense->cached = term->cached;
	return true;
}

/* If a copy is needed, it keeps the term's last axis in its last group, which is quicker. */
static bool
arrange_matrices(const Contractor *contractor, const Term *term, const Labels *stack,
				 const Labels *rows, const Labels *columns, Matrices *matrices)
{
	ASSERT(term->labels.count > 0);

	LabelSet last = label_set_of(term->labels.items[term->labels.count - 1]);
	bool transpose = columns->count > 0 && (labels_as_set(rows) & last) != 0;
	const Labels *outer = transpose ? columns : rows;
	const Labels *inner = transpose ? rows : columns;
	Shape shape = {3,
				   {(i32) element_count(contractor, stack), (i32) element_count(contractor, outer),
					(i32) element_count(contractor, inner)}};
	Labels order;

	*matrices = (Matrices){.side = {&matrices->operand, shape, transpose},
						   .row_stride = term->row_stride > 0 ? shape_count(&shape) : 0};
	return join_labels(contractor->cx, stack, outer, inner, &order) &&
		   arrange(contractor, term, &order, &matrices->operand);
}

/* A term of these labels, whose data is yet to be written. */
static bool
new_term(const Contractor *contractor, const Labels *labels, bool is_batched, Term *term)
{
	Shape shape = {.rank = labels->count};
	Tensor room;

	for (int axis = 0; axis < shape.rank; axis++)
		shape.lengths[axis] = contractor->lengths[labels->items[axis]];
	TRY(shape_check(contractor->cx, &shape, contractor->dtype));

	Walk walk = walk_of_shape(&shape);
	i32 count = (i32) shape_count(&shape);

	TRY(tensor_new(contractor->cx, contractor->dtype,
				   &(Shape){2, {is_batched ? (i32) contractor->rows : 1, count}}, &room));
	*term = (Term){room.data, room.dtype, *labels, .row_stride = is_batched ? (size_t) count : 0,
				   .block = room.stored};
	memcpy(term->strides, walk.strides, sizeof(term->strides));
	return true;
}

/* Elements from `start` on, as the dtype of intermediate results. `buffer` has room for a block. */
static bool
read_block(const Contractor *contractor, const Term *term, const Walk *walk, size_t start,
		   size_t count, Element *buffer, const void **block)
{
	size_t size = dtype_size(term->dtype);
	bool converts = term->dtype != contractor->dtype;
	Element gathered[BLOCK];

	ASSERT(count <= BLOCK);
	*block = (const char *) term->data + start * size;
	if (!walk_is_dense(walk))
	{
		walk_read(contractor->cx->host->kernels, walk, term->data, size, start, count,
				  converts ? gathered : buffer);
		*block = converts ? gathered : buffer;
	}
	if (!converts)
		return true;

	const void *source = *block;

	*block = buffer;
	return convert_elements(contractor->cx, buffer, contractor->dtype, source, term->dtype, count,
							CAST_EXPLICIT);
}

/* For two terms with nothing to sum over. `out` is dense. */
static bool
multiply_elements(const Contractor *contractor, const Term *a, const Term *b, const Term *out)
{
	Context *cx = contractor->cx;
	Kernel multiply = kernel_for_operation(cx->host->kernels, OP_multiply, contractor->dtype);
	size_t rows = rows_of(contractor, out);
	size_t total = rows * element_count(contractor, &out->labels);
	Element buffers[2][BLOCK];
	Walk walks[2];

	TRY(walk_over_rows(contractor, a, &out->labels, rows, &walks[0]));
	TRY(walk_over_rows(contractor, b, &out->labels, rows, &walks[1]));
	for (size_t done = 0; done < total; done += BLOCK)
	{
		size_t count = LESSER(BLOCK, total - done);
		void *target = (char *) out->data + done * dtype_size(out->dtype);
		const void *in[MAX_ARITY] = {NULL};

		TRY(context_continue(cx));
		TRY(read_block(contractor, a, &walks[0], done, count, buffers[0], &in[0]));
		TRY(read_block(contractor, b, &walks[1], done, count, buffers[1], &in[1]));
		if (multiply(out->dtype == contractor->dtype ? target : buffers[0], in, count) != 0)
			return FAIL(cx, STATUS_RANGE, "einsum product is out of range for int64");
		if (out->dtype != contractor->dtype)
			kernels_cast(cx->host->kernels, target, out->dtype, buffers[0], contractor->dtype,
						 count);
	}
	return true;
}

/* `out` is dense, with the labels of the stack, the rows and the columns. */
static bool
multiply_matrices(const Contractor *contractor, const Term *a, const Term *b, const Groups *groups,
				  const Term *out)
{
	Matrices left;
	Matrices right;

	TRY(arrange_matrices(contractor, a, &groups->stack, &groups->rows, &groups->inner, &left));
	TRY(arrange_matrices(contractor, b, &groups->stack, &groups->inner, &groups->columns, &right));

	size_t turns = rows_of(contractor, out);
	Tensor product = {
		.dtype = out->dtype,
		.shape = {3,
				  {left.side.shape.lengths[0], (i32) element_count(contractor, &groups->rows),
				   (i32) element_count(contractor, &groups->columns)}},
		.data = (void *) out->data};

	if (left.row_stride > 0 && right.row_stride > 0)
	{
		/* Each row of the batch has both factors, so the rows lengthen the stack. */
		product.shape.lengths[0] *= (i32) turns;
		left.side.shape.lengths[0] = right.side.shape.lengths[0] = product.shape.lengths[0];
		turns = 1;
	}
	else if (left.row_stride > 0 && groups->stack.count + groups->rows.count == 0)
	{
		/* Each row has a vector, and they share the matrix. */
		left.operand.is_batched = true;
		left.side.shape.lengths[1] = product.shape.lengths[1] = (i32) turns;
		turns = 1;
	}
	product.count = shape_count(&product.shape);
	for (size_t turn = 0; turn < turns; turn++)
	{
		TRY(product_run(contractor->cx, &left.side, &right.side, &product, NULL));
		left.operand.tensor.data = tensor_at(&left.operand.tensor, left.row_stride);
		right.operand.tensor.data = tensor_at(&right.operand.tensor, right.row_stride);
		product.data = tensor_at(&product, product.count);
	}
	return true;
}

/* Sums over the labels that are not kept, as a product with ones. */
static bool
sum_labels(const Contractor *contractor, Term *term, LabelSet kept)
{
	Groups groups = {.rows = labels_among(&term->labels, kept),
					 .inner = labels_among(&term->labels, ~kept)};
	Term source = *term;
	Term ones = {.data = &(u8){1}, .dtype = DT_u8, .labels = groups.inner};

	return groups.inner.count == 0 ||
		   (new_term(contractor, &groups.rows, source.row_stride > 0, term) &&
			multiply_matrices(contractor, &source, &ones, &groups, term));
}

/*
 * A term with no kept labels of its own goes on the left, where a batch can make one matrix of its
 * rows. Otherwise the order is the one that gives the output's layout.
 */
static bool
should_swap(const Contractor *contractor, const Term *a, const Term *b, LabelSet kept)
{
	LabelSet own_a = labels_as_set(&a->labels) & ~labels_as_set(&b->labels) & kept;
	LabelSet own_b = labels_as_set(&b->labels) & ~labels_as_set(&a->labels) & kept;
	Labels wanted = labels_among(&contractor->output, own_a | own_b);

	if (own_a == 0 || own_b == 0)
		return own_b == 0 && (own_a != 0 || a->row_stride == 0);
	return wanted.count > 0 && (own_b & label_set_of(wanted.items[0])) != 0;
}

/* Shared labels keep the order of the larger term, so that it is the less likely to be copied. */
static Groups
group_labels(const Term *a, const Term *b, const Labels *larger, LabelSet kept)
{
	LabelSet shared = labels_as_set(&a->labels) & labels_as_set(&b->labels);

	return (Groups){labels_among(larger, shared & kept), labels_among(&a->labels, kept & ~shared),
					labels_among(larger, shared & ~kept), labels_among(&b->labels, kept & ~shared)};
}

static Term
result_term(const Contractor *contractor, bool is_batched)
{
	return (Term){contractor->result->data, contractor->result->dtype, contractor->output,
				  .row_stride = is_batched ? element_count(contractor, &contractor->output) : 0};
}

/* With `is_last`, the product is written into the result if it has the result's layout. */
static bool
contract(const Contractor *contractor, const Term *first, const Term *second, LabelSet kept,
		 bool is_last, Term *product)
{
	Context *cx = contractor->cx;
	bool swap = should_swap(contractor, first, second, kept);
	Term a = swap ? *second : *first;
	Term b = swap ? *first : *second;
	bool is_batched = a.row_stride > 0 || b.row_stride > 0;
	bool is_second_larger =
		element_count(contractor, &second->labels) > element_count(contractor, &first->labels);
	Groups groups = group_labels(&a, &b, is_second_larger ? &second->labels : &first->labels, kept);
	LabelSet needed = kept | labels_as_set(&groups.inner);
	Labels labels;

	TRY(join_labels(cx, &groups.stack, &groups.rows, &groups.columns, &labels));
	if (is_last && (groups.inner.count == 0 ||
					memcmp(labels.items, contractor->output.items, (size_t) labels.count) == 0))
		*product = result_term(contractor, is_batched);
	else
		TRY(new_term(contractor, &labels, is_batched, product));

	int mark = cx->held_count;

	TRY(sum_labels(contractor, &a, needed) && sum_labels(contractor, &b, needed));
	TRY(groups.inner.count > 0 ? multiply_matrices(contractor, &a, &b, &groups, product)
							   : multiply_elements(contractor, &a, &b, product));
	context_release(cx, mark);
	return true;
}

static void
release_term(Context *cx, const Term *term)
{
	if (term->block != NULL)
		context_drop(cx, term->block);
}

bool
contract_pair(const Contractor *contractor, Term *a, const Term *b, LabelSet kept)
{
	Term product;

	TRY(contract(contractor, a, b, kept, false, &product));
	release_term(contractor->cx, a);
	release_term(contractor->cx, b);
	*a = product;
	return true;
}

bool
contract_into_result(const Contractor *contractor, const Term *a, const Term *b)
{
	const Tensor *result = contractor->result;
	LabelSet kept = labels_as_set(&contractor->output);
	Term last = *a;
	Operand dense = {0};

	ASSERT(contractor->dtype == DT_f32 || contractor->dtype == DT_f64 ||
		   contractor->dtype == DT_i64);
	TRY(b != NULL ? contract(contractor, a, b, kept, true, &last)
				  : sum_labels(contractor, &last, kept));
	if (last.data == result->data)
		return true;
	return arrange(contractor, &last, &contractor->output, &dense) &&
		   convert_elements(contractor->cx, result->data, result->dtype, dense.tensor.data,
							last.dtype, result->count,
							result->dtype == DT_i64 ? CAST_EXPLICIT : CAST_ROUND);
}
