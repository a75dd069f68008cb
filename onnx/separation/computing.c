/*
 * The rules for operators that compute: element-wise ones, reductions, products, layers and trees.
 */
#include "onnx/separation/node.h"

#define TYPE_INT32 6
#define TYPE_INT64 7

/* Element by element */

static bool
elementwise(Node *node)
{
	for (int i = 0; i < node->input_count; i++)
		TRY(node->inputs[i] == NULL || broadcast(&node->outputs[0].shape, &node->inputs[i]->shape));
	return true;
}

/* For an operator whose other inputs must fit the first. */
static bool
same_shape(Node *node)
{
	node->outputs[0].shape = node->inputs[0]->shape;
	return true;
}

static bool
cast(Node *node)
{
	i64 type = integer_attribute(node, "to", 0);

	if (type == TYPE_INT64 || (type == TYPE_INT32 && node->inputs[0]->has_elements))
		node->outputs[0] = *node->inputs[0];
	return same_shape(node);
}

static bool
dropout(Node *node)
{
	const Facts *is_training = input_at(node, 2);

	TRY(is_training == NULL || (is_training->has_elements && is_training->elements.count == 1 &&
								is_exactly(is_training->elements.at[0], 0)));
	return same_shape(node);
}

/* Computes one integer from the elements that meet; false if the result is not a Length. */
typedef bool Arithmetic(const Length *operands, Length *result);

static bool
with_elements(Node *node, int operand_count, Arithmetic *arithmetic)
{
	Facts *output = &node->outputs[0];
	Length count;

	TRY(node->input_count == operand_count && elementwise(node));
	count = product_of(&output->shape, 0, output->shape.count);
	output->has_elements = true;
	for (int i = 0; i < operand_count; i++)
	{
		const Facts *input = node->inputs[i];

		TRY(input != NULL);
		output->has_elements &= input->has_elements && (input->elements.count == 1 ||
														is_exactly(count, input->elements.count));
	}
	for (int at = 0; output->has_elements && at < count.value; at++)
	{
		Length operands[3];

		for (int i = 0; i < operand_count; i++)
			operands[i] = node->inputs[i]->elements.at[at % node->inputs[i]->elements.count];
		output->has_elements = arithmetic(operands, &output->elements.at[output->elements.count++]);
	}
	return true;
}

static bool
add_lengths(const Length *operands, Length *result)
{
	*result = plus(operands[0], operands[1]);
	return !operands[0].per_row && !operands[1].per_row;
}

static bool
multiply_lengths(const Length *operands, Length *result)
{
	*result = times(operands[0], operands[1]);
	return !result->per_row || (is_natural(*result) && operands[0].per_row != operands[1].per_row);
}

/* For a difference, a quotient or a remainder, whose value no rule needs. */
static bool
combine_lengths(const Length *operands, Length *result)
{
	*result = (Length){.kind = LENGTH_ANY};
	return !operands[0].per_row && !operands[1].per_row;
}

static bool
compare_lengths(const Length *operands, Length *result)
{
	Length a = operands[0];
	Length b = operands[1];

	if (is_constant(a) && is_constant(b))
		*result = known(a.value == b.value);
	else if ((is_natural(a) && b.value < 0) || (is_natural(b) && a.value < 0))
		*result = known(0);
	else
		return combine_lengths(operands, result);
	return true;
}

static bool
choose_length(const Length *operands, Length *result)
{
	if (!is_constant(operands[0]))
		return combine_lengths(&operands[1], result);
	*result = operands[operands[0].value != 0 ? 1 : 2];
	return true;
}

/* If one of two inputs is positions and the other is natural and apart, gives the other. */
static const Facts *
keep_positions(Node *node)
{
	for (int i = 0; i < 2; i++)
	{
		const Facts *other = node->inputs[1 - i];

		if (node->inputs[i]->contents == CONTENTS_POSITIONS && other->contents == CONTENTS_APART &&
			other->is_natural)
		{
			node->outputs[0].contents = CONTENTS_POSITIONS;
			node->outputs[0].step = node->inputs[i]->step;
			return other;
		}
	}
	return NULL;
}

static bool
add(Node *node)
{
	TRY(with_elements(node, 2, add_lengths));
	node->outputs[0].is_natural = node->inputs[0]->is_natural && node->inputs[1]->is_natural;
	keep_positions(node);
	return true;
}

static bool
multiply(Node *node)
{
	Facts *output = &node->outputs[0];

	TRY(with_elements(node, 2, multiply_lengths));

	const Facts *factor = keep_positions(node);

	if (factor != NULL && factor->has_elements && factor->elements.count == 1)
		output->step = times(output->step, factor->elements.at[0]);
	else if (factor != NULL)
		output->contents = CONTENTS_MIXED;
	return true;
}

static bool
other_arithmetic(Node *node)
{
	return with_elements(node, 2, combine_lengths);
}

static bool
equal(Node *node)
{
	return with_elements(node, 2, compare_lengths);
}

static bool
where(Node *node)
{
	return with_elements(node, 3, choose_length);
}

/* Along axes */

/* For an operator that works across the axes from `first` to before `end`, and keeps the shape. */
static bool
across(Node *node, int first, int end)
{
	return !product_of(&node->inputs[0]->shape, first, end).per_row && same_shape(node);
}

static bool
across_one_axis(Node *node)
{
	int axis = 0;

	TRY(axis_attribute(node, -1, node->inputs[0]->shape.count, &axis));
	return across(node, axis, axis + 1);
}

static bool
across_last_axes(Node *node, int if_absent)
{
	int rank = node->inputs[0]->shape.count;
	int axis = 0;

	return axis_attribute(node, if_absent, rank, &axis) && across(node, axis, rank);
}

static bool
layer_normalization(Node *node)
{
	return across_last_axes(node, -1);
}

static bool
softmax(Node *node)
{
	TRY(node->opset >= 13 || across_last_axes(node, 1));
	return across_one_axis(node);
}

static bool
cumulative_sum(Node *node)
{
	Lengths given;
	int axis = 0;

	TRY(integers_argument(node, 1, "axis", &given) && given.count == 1);
	TRY(resolve_axis(given.at[0], node->inputs[0]->shape.count, &axis));
	return across(node, axis, axis + 1);
}

static bool
triangle(Node *node)
{
	int rank = node->inputs[0]->shape.count;

	return rank >= 2 && across(node, rank - 2, rank);
}

static bool
top_k(Node *node)
{
	int axis = 0;

	TRY(axis_attribute(node, -1, node->inputs[0]->shape.count, &axis) && same_shape(node));
	TRY(node->outputs[0].contents == CONTENTS_APART);
	node->outputs[0].shape.at[axis] = FREE_LENGTH;
	node->all_alike = true;
	return true;
}

/* With no axes, all. */
static bool
reduce_axes(Node *node, const Lengths *axes)
{
	const Lengths *shape = &node->inputs[0]->shape;
	bool keeps_axes = integer_attribute(node, "keepdims", 1) != 0;
	bool is_reduced[MOST_FOLLOWED] = {0};

	TRY(resolve_axes(axes, shape->count, is_reduced));
	for (int axis = 0; axis < shape->count; axis++)
		if (axes->count > 0 && !is_reduced[axis])
			append_length(&node->outputs[0].shape, shape->at[axis]);
		else if (keeps_axes)
			append_length(&node->outputs[0].shape, known(1));
	return true;
}

static bool
reduce(Node *node)
{
	Lengths axes;

	TRY(integers_argument(node, 1, "axes", &axes));
	if (axes.count == 0 && integer_attribute(node, "noop_with_empty_axes", 0) != 0)
		return same_shape(node);
	return reduce_axes(node, &axes);
}

static bool
arg_reduce(Node *node)
{
	return reduce_axes(node, &(Lengths){1, {known(integer_attribute(node, "axis", 0))}});
}

/* Products */

static bool
matmul(Node *node)
{
	TRY(input_at(node, 1) != NULL);

	Lengths a = node->inputs[0]->shape;
	Lengths b = node->inputs[1]->shape;
	Lengths *shape = &node->outputs[0].shape;
	int a_rank = a.count;
	int b_rank = b.count;

	TRY(a_rank > 0 && b_rank > 0);
	a.count = a_rank > 1 ? a_rank - 2 : 0;
	b.count = b_rank > 1 ? b_rank - 2 : 0;
	TRY(!a.at[a_rank - 1].per_row && !b.at[b.count].per_row);
	TRY(broadcast(shape, &a) && broadcast(shape, &b));
	return (a_rank == 1 || append_length(shape, a.at[a_rank - 2])) &&
		   (b_rank == 1 || append_length(shape, b.at[b_rank - 1]));
}

static bool
gemm(Node *node)
{
	TRY(input_at(node, 1) != NULL);

	const Lengths *a = &node->inputs[0]->shape;
	const Lengths *b = &node->inputs[1]->shape;
	int a_outer = integer_attribute(node, "transA", 0) != 0;
	int b_outer = integer_attribute(node, "transB", 0) == 0;

	TRY(a->count == 2 && b->count == 2);
	TRY(!a->at[1 - a_outer].per_row && !b->at[1 - b_outer].per_row);
	node->outputs[0].shape = (Lengths){2, {a->at[a_outer], b->at[b_outer]}};
	return input_at(node, 2) == NULL || broadcast(&node->outputs[0].shape, &node->inputs[2]->shape);
}

/* Layers and estimators, which take samples along their first axis */

static Lengths
samples_of_rank(const Node *node, int rank)
{
	Lengths shape = {1, {node->inputs[0]->shape.at[0]}};

	while (shape.count < rank)
		append_length(&shape, FREE_LENGTH);
	return shape;
}

/* An input of rank 1 would be taken for one sample. */
static bool
has_samples(const Node *node)
{
	TRY(node->inputs[0]->shape.count >= 2 && row_axis(&node->inputs[0]->shape) <= 0);
	for (int i = 1; i < node->input_count; i++)
		TRY(node->inputs[i] == NULL || row_axis(&node->inputs[i]->shape) <= 0);
	return true;
}

static bool
layer(Node *node)
{
	TRY(has_samples(node));
	node->outputs[0].shape = samples_of_rank(node, node->inputs[0]->shape.count);
	return true;
}

/* In training, it takes its statistics from the batch. */
static bool
batch_normalization(Node *node)
{
	return node->output_count == 1 && integer_attribute(node, "training_mode", 0) == 0 &&
		   layer(node);
}

static bool
estimator(Node *node)
{
	return node->inputs[0]->shape.count == 2 && layer(node);
}

static bool
classifier(Node *node)
{
	TRY(estimator(node));
	node->outputs[1].shape = node->outputs[0].shape;
	node->outputs[0].shape.count = 1;
	node->described = 2;
	return true;
}

/* Its inputs need not have equal numbers of samples. */
static bool
feature_vectorizer(Node *node)
{
	for (int i = 0; i < node->input_count; i++)
		TRY(node->inputs[i] != NULL && node->inputs[i]->shape.count == 2 &&
			are_equal(node->inputs[i]->shape.at[0], node->inputs[0]->shape.at[0]));
	return estimator(node);
}

static bool
one_hot_encoder(Node *node)
{
	return same_shape(node) && append_length(&node->outputs[0].shape, FREE_LENGTH);
}

/* The samples lie along the second axis, of the states too. The fifth input has their lengths. */
static bool
recurrent(Node *node)
{
	const Lengths *steps = &node->inputs[0]->shape;

	TRY(integer_attribute(node, "layout", 0) == 0 && steps->count == 3 && row_axis(steps) == 1);
	for (int i = 5; i < node->input_count; i++)
		TRY(node->inputs[i] == NULL || row_axis(&node->inputs[i]->shape) == 1 || i == 7);
	node->outputs[0].shape = (Lengths){4, {steps->at[0], FREE_LENGTH, steps->at[1], FREE_LENGTH}};
	node->outputs[1].shape = (Lengths){3, {FREE_LENGTH, steps->at[1], FREE_LENGTH}};
	node->outputs[2].shape = node->outputs[1].shape;
	node->described = 3;
	return true;
}

/*
 * What ONNX Runtime's optimiser of transformers writes. A mask may have several entries a sample.
 */
static bool
transformer_layer(Node *node)
{
	TRY(has_samples(node) && row_axis(&node->inputs[0]->shape) == 0);
	for (int i = 1; i < node->input_count; i++)
		TRY(node->inputs[i] == NULL || row_axis(&node->inputs[i]->shape) < 0 ||
			are_equal(node->inputs[i]->shape.at[0], node->inputs[0]->shape.at[0]));
	node->outputs[0].shape = samples_of_rank(node, 3);
	return true;
}

static bool
embed_and_normalize(Node *node)
{
	TRY(transformer_layer(node));
	node->outputs[1].shape = samples_of_rank(node, 1);
	node->outputs[2].shape = node->outputs[0].shape;
	node->described = 3;
	return true;
}

/* The fourth output is the sum before it is normalised. */
static bool
skip_and_normalize(Node *node)
{
	TRY(has_samples(node) && elementwise(node));
	node->outputs[3].shape = node->outputs[0].shape;
	node->outputs[1] = node->outputs[2] = (Facts){0};
	node->described = 4;
	return true;
}

const OperatorRule computing_rules[] = {
	{"", "Add", add, ALL_INPUTS},
	{"", "Mul", multiply, ALL_INPUTS},
	{"", "Sub Div Mod", other_arithmetic, ALL_INPUTS},
	{"", "Equal", equal, ALL_INPUTS},
	{"", "Where", where, ALL_INPUTS},
	{"", "Cast", cast, FIRST_INPUT},
	{"", "Dropout", dropout, FIRST_INPUT},
	{"",
	 "Abs Acos Acosh And Asin Asinh Atan Atanh BitShift BitwiseAnd BitwiseNot BitwiseOr BitwiseXor "
	 "Ceil Celu Cos Cosh Elu Erf Exp Floor Gelu Greater GreaterOrEqual HardSigmoid HardSwish IsInf "
	 "IsNaN LeakyRelu Less LessOrEqual Log Max Mean Min Mish Neg Not Or PRelu Pow Reciprocal "
	 "RegexFullMatch Relu Round Selu Shrink Sigmoid Sign Sin Sinh Softplus Softsign Sqrt "
	 "StringConcat Sum Swish Tan Tanh ThresholdedRelu Xor",
	 elementwise, ALL_INPUTS},
	{"", "CastLike", same_shape, ALL_INPUTS},
	{"", "Clip QuantizeLinear DequantizeLinear", same_shape, FIRST_INPUT},
	{"", "Softmax LogSoftmax Hardmax", softmax, FIRST_INPUT},
	{"", "LpNormalization", across_one_axis, FIRST_INPUT},
	{"", "LayerNormalization RMSNormalization SimplifiedLayerNormalization", layer_normalization,
	 FIRST_INPUT},
	{"", "CumSum", cumulative_sum, FIRST_INPUT},
	{"", "Trilu", triangle, FIRST_INPUT},
	{"", "TopK", top_k, FIRST_INPUT},
	{"",
	 "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd "
	 "ReduceSum ReduceSumSquare",
	 reduce, FIRST_INPUT},
	{"", "ArgMax ArgMin", arg_reduce, FIRST_INPUT},
	{"", "MatMul", matmul, ALL_INPUTS},
	{"", "Gemm", gemm, ALL_INPUTS},
	{"",
	 "AveragePool Conv ConvTranspose DepthToSpace GlobalAveragePool GlobalLpPool GlobalMaxPool "
	 "GroupNormalization InstanceNormalization LRN LpPool MaxPool QLinearConv SpaceToDepth",
	 layer, FIRST_INPUT},
	{"", "BatchNormalization", batch_normalization, FIRST_INPUT},
	{"", "GRU LSTM RNN", recurrent, FIRST_INPUT | 1U << 4 | 1U << 5 | 1U << 6},

	{"ai.onnx.ml", "Binarizer CategoryMapper LabelEncoder ZipMap", same_shape, FIRST_INPUT},
	{"ai.onnx.ml", "OneHotEncoder", one_hot_encoder, FIRST_INPUT},
	{"ai.onnx.ml", "FeatureVectorizer", feature_vectorizer, ALL_INPUTS},
	{"ai.onnx.ml",
	 "Imputer LinearRegressor Normalizer SVMRegressor Scaler TreeEnsemble TreeEnsembleRegressor",
	 estimator, FIRST_INPUT},
	{"ai.onnx.ml", "LinearClassifier SVMClassifier TreeEnsembleClassifier", classifier,
	 FIRST_INPUT},

	{"com.microsoft", "BiasGelu FastGelu Gelu QuickGelu", elementwise, FIRST_INPUT},
	{"com.microsoft", "Attention", transformer_layer, FIRST_INPUT | 1U << 3 | 1U << 5},
	{"com.microsoft", "EmbedLayerNormalization", embed_and_normalize,
	 FIRST_INPUT | 1U << 1 | 1U << 7 | 1U << 8},
	{"com.microsoft", "SkipLayerNormalization", skip_and_normalize, FIRST_INPUT | 1U << 1},
	{0}};
