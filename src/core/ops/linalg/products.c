/* Matrix products: matmul, gemm, linear and outer_product. */
#include "core/ops/elementwise/elementwise.h"
#include "core/ops/promotion.h"
#include "core/product/product.h"
#include "core/product/vector_product.h"

/* The state of a call. */
typedef struct Factors
{
	Multiplicand sides[2];
	/* If one side is a vector and the other is at most a matrix, the vector's side; else -1. */
	int vector_side;
} Factors;

static Shape
multiplied_shape(const Multiplicand *side)
{
	Shape shape = side->shape;

	if (side->transpose)
		swap_last_two(shape.lengths, shape.rank);
	return shape;
}

static bool
infer_factors(Context *cx, const Call *call, bool transpose_a, bool transpose_b, Tensor *result)
{
	Factors *factors = call->state;
	const Tensor *given[] = {&call->args[0]->tensor, &call->args[1]->tensor};

	factors->sides[0] = (Multiplicand){NULL, given[0]->shape, transpose_a};
	factors->sides[1] = (Multiplicand){NULL, given[1]->shape, transpose_b};

	Shape a = multiplied_shape(&factors->sides[0]);
	Shape b = multiplied_shape(&factors->sides[1]);
	Shape stacks[] = {a, b};

	stacks[0].rank = GREATER(a.rank - 2, 0);
	stacks[1].rank = GREATER(b.rank - 2, 0);
	if (a.rank == 0 || b.rank == 0 || a.lengths[a.rank - 1] != b.lengths[stacks[1].rank] ||
		!shape_broadcast(cx, &stacks[0], &stacks[1], &result->shape))
	{
		error_set(cx, STATUS_DATA, "cannot multiply matrices of shapes %s and %s",
				  shape_text(&given[0]->shape).text, shape_text(&given[1]->shape).text);
		if (a.rank == 0 || b.rank == 0)
			return FAIL_HINT(cx, "To scale by a number, use the * operator.");
		if (a.lengths[a.rank - 1] == b.lengths[stacks[1].rank])
			return FAIL_DETAIL(cx, "Their batch axes do not broadcast.");
		return FAIL_DETAIL(cx, "After any transposing, the inner lengths are %d and %d.",
						   a.lengths[a.rank - 1], b.lengths[stacks[1].rank]);
	}
	if (a.rank > 1)
		result->shape.lengths[result->shape.rank++] = a.lengths[a.rank - 2];
	if (b.rank > 1)
		result->shape.lengths[result->shape.rank++] = b.lengths[b.rank - 1];
	result->dtype = product_dtype(given[0]->dtype, given[1]->dtype);
	factors->vector_side = a.rank > 2 || b.rank > 2									   ? -1
						   : b.rank == 1 && (a.rank == 2 || call->args[1]->is_batched) ? 1
						   : a.rank == 1											   ? 0
																					   : -1;
	return true;
}

/* For a query that is not batched, setting up the general product takes longer than a small one. */
static bool
run_on_vector(Context *cx, const Call *call, Tensor *result)
{
	const Factors *factors = call->state;
	int side = factors->vector_side;
	const Tensor *vector = &call->args[side]->tensor;
	const Operand *matrix = call->args[1 - side];
	bool swapped = factors->sides[1 - side].transpose != matrix->is_transposed;
	bool by_output = matrix->tensor.shape.rank == 1 || swapped == (side == 0);
	VectorProduct product = {
		.computed = dtype_computed_in(result->dtype),
		.rows = 1,
		.outputs = result->count,
		.depth = vector->count,
		.vectors = vector->data,
		.vector_dtype = vector->dtype,
		.weights = {matrix->tensor.data, by_output, by_output ? vector->count : result->count},
		.weights_dtype = matrix->tensor.dtype,
		.cached = matrix->cached,
		.out = result->data,
		.out_dtype = result->dtype};

	TRY(vector_multiply(cx, &product));
	return call->epilogue == NULL || runner_run(cx, call->epilogue, 0, result->count, result->data);
}

static bool
run_factors(Context *cx, const Call *call, Tensor *result)
{
	Factors *factors = call->state;

	if (factors->vector_side >= 0 && cx->host->gpu == NULL && dtype_is_float(result->dtype) &&
		call->args[0]->tensor.count > 0 && call->args[1]->tensor.count > 0)
		return run_on_vector(cx, call, result);
	for (int side = 0; side < 2; side++)
		factors->sides[side].operand = call->args[side];
	return product_run(cx, &factors->sides[0], &factors->sides[1], result, call->epilogue);
}

/* Each row has a vector, and they all share the other side. */
static bool
can_batch_product(const Call *call)
{
	int side = ((const Factors *) call->state)->vector_side;

	return side >= 0 && call->args[side]->is_batched && !call->args[1 - side]->is_batched;
}

static bool
batch_product(Context *cx, const Call *call, Tensor *result)
{
	const Factors *factors = call->state;
	int side = factors->vector_side;
	Multiplicand vectors = {call->args[side], call_tensor(call, side).shape, false};
	Multiplicand matrix = factors->sides[1 - side];

	matrix.operand = call->args[1 - side];
	matrix.transpose ^= side == 1;
	return product_run(cx, &vectors, &matrix, result, call->epilogue);
}

#define PRODUCT_FUNCTIONS                                                                   \
	.kind = OPERATOR_PRODUCT, .cost = 8, .state_size = sizeof(Factors), .run = run_factors, \
	.batch = batch_product, .can_batch = can_batch_product, .is_one_product = true

static bool
infer_matmul(Context *cx, const Call *call, Operand *result)
{
	return infer_factors(cx, call, false, false, &result->tensor);
}

OPERATOR(matmul) = {
	.name = "matmul",
	PARAMETERS(PARAMETER(a, TENSOR), PARAMETER(b, TENSOR)),
	.infer = infer_matmul,
	PRODUCT_FUNCTIONS,
};

static bool
infer_outer_product(Context *cx, const Call *call, Operand *result)
{
	const Tensor *a = &call->args[0]->tensor;
	const Tensor *b = &call->args[1]->tensor;

	*(Factors *) call->state =
		(Factors){{{.shape = {2, {(i32) a->count, 1}}}, {.shape = {2, {1, (i32) b->count}}}}, -1};
	result->tensor.dtype = product_dtype(a->dtype, b->dtype);
	result->tensor.shape = (Shape){2, {(i32) a->count, (i32) b->count}};
	return true;
}

static const Operator product_of_vectors = {
	.name = "outer_product",
	PARAMETERS(PARAMETER(a, TENSOR), PARAMETER(b, TENSOR)),
	.infer = infer_outer_product,
	PRODUCT_FUNCTIONS,
};

extern OPERATOR(flatten);

/* Flattening also puts the elements of a transposed argument in their order. */
static bool
expand_outer_product(Context *cx, Graph *graph, const int *args, int count, int *node)
{
	int vectors[2];

	return graph_add_call(cx, graph, &operator_flatten, &args[0], 1, &vectors[0]) &&
		   graph_add_call(cx, graph, &operator_flatten, &args[1], 1, &vectors[1]) &&
		   graph_add_call(cx, graph, &product_of_vectors, vectors, 2, node);
}

OPERATOR(outer_product) = {
	.name = "outer_product",
	.kind = OPERATOR_PRODUCT,
	PARAMETERS(PARAMETER(a, TENSOR), PARAMETER(b, TENSOR)),
	.cost = 8,
	.expand = expand_outer_product,
};

static bool
infer_unscaled_gemm(Context *cx, const Call *call, Operand *result)
{
	return infer_factors(cx, call, option_or(call->args[2], false) != 0,
						 option_or(call->args[3], false) != 0, &result->tensor);
}

static const Operator unscaled_gemm = {
	.name = "gemm",
	PARAMETERS(PARAMETER(a, TENSOR), PARAMETER(b, TENSOR), OPTIONAL(transpose_a, FLAG),
			   OPTIONAL(transpose_b, FLAG)),
	.infer = infer_unscaled_gemm,
	PRODUCT_FUNCTIONS,
};

extern OPERATOR(multiply);

static bool
expand_gemm(Context *cx, Graph *graph, const int *args, int count, int *node)
{
	int unscaled[] = {args[0], args[1], args[LESSER(3, count - 1)], args[count - 1]};

	return graph_add_call(cx, graph, &unscaled_gemm, unscaled, count - 1, node) &&
		   graph_add_call(cx, graph, &operator_multiply, (int[]){*node, args[2]}, 2, node);
}

OPERATOR(gemm) = {
	.name = "gemm",
	.kind = OPERATOR_PRODUCT,
	PARAMETERS(PARAMETER(a, TENSOR), PARAMETER(b, TENSOR), PARAMETER(alpha, TENSOR),
			   OPTIONAL(transpose_a, FLAG), OPTIONAL(transpose_b, FLAG)),
	.cost = 8,
	.expand = expand_gemm,
};

static bool
infer_unbiased_linear(Context *cx, const Call *call, Operand *result)
{
	const Tensor *x = &call->args[0]->tensor;
	const Tensor *weight = &call->args[1]->tensor;
	int rank = weight->shape.rank;
	i32 inputs = x->shape.rank > 0 ? x->shape.lengths[x->shape.rank - 1] : 0;

	if (x->shape.rank > 0 && rank > 0 && weight->shape.lengths[rank - 1] != inputs)
	{
		error_set(cx, STATUS_DATA, "cannot apply a weight of shape %s to an input of shape %s",
				  shape_text(&weight->shape).text, shape_text(&x->shape).text);
		if (rank > 1 && weight->shape.lengths[rank - 2] == inputs)
			error_hint(cx, "The weight seems to be transposed. Pass transpose(weight), or use "
						   "matmul(x, weight).");
		return FAIL_DETAIL(cx, "A weight has the shape (outputs, inputs), and there are %d inputs.",
						   inputs);
	}
	TRY(infer_factors(cx, call, false, true, &result->tensor));
	if (dtype_is_float(weight->dtype))
		result->tensor.dtype = weight->dtype;
	return true;
}

static const Operator unbiased_linear = {
	.name = "linear",
	PARAMETERS(PARAMETER(x, TENSOR), PARAMETER(weight, TENSOR)),
	.infer = infer_unbiased_linear,
	PRODUCT_FUNCTIONS,
};

/* Float weights decide the dtype of the whole layer. With others, the bias promotes as in a sum. */
static bool
infer_bias(Context *cx, const Call *call, Operand *result)
{
	Tensor *sum = &result->tensor;

	if (!dtype_is_float(call->args[2]->tensor.dtype))
		sum->dtype = promote_operands(call->args[0], call->args[1]);
	return shape_broadcast(cx, &sum->shape, &call->args[1]->tensor.shape, &sum->shape);
}

static Slot
compile_bias(Compiler *compiler, const Call *call, const Tensor *result)
{
	return compile_promoted(compiler, call, OP_add, result->dtype, result->dtype);
}

static const Operator add_bias = {
	.name = "linear",
	.kind = OPERATOR_ELEMENTWISE,
	PARAMETERS(PARAMETER(product, TENSOR), PARAMETER(bias, TENSOR), PARAMETER(weight, HEADER)),
	.infer = infer_bias,
	.compile = compile_bias,
};

static bool
expand_linear(Context *cx, Graph *graph, const int *args, int count, int *node)
{
	TRY(graph_add_call(cx, graph, &unbiased_linear, args, 2, node));
	return count == 2 || graph->nodes[args[2]].kind == NODE_ATTRIBUTE ||
		   graph_add_call(cx, graph, &add_bias, (int[]){*node, args[2], args[1]}, 3, node);
}

OPERATOR(linear) = {
	.name = "linear",
	.kind = OPERATOR_PRODUCT,
	PARAMETERS(PARAMETER(x, TENSOR), PARAMETER(weight, TENSOR), OPTIONAL(bias, TENSOR)),
	.cost = 8,
	.expand = expand_linear,
};
