/* The rules for operators that make shapes and constants, and those that only move elements. */
#include "onnx/separation/node.h"

#define ATTRIBUTE_TENSOR 5

/* For a rule that has taken account of its other inputs, and keeps the elements in their order. */
static void
keep_contents(Node *node, const Lengths *shape)
{
	Facts *output = &node->outputs[0];

	*output = *node->inputs[0];
	output->shape = *shape;
	output->has_elements &= shape->count <= 1;
	if (output->contents == CONTENTS_COORDINATES)
		output->contents = CONTENTS_MIXED;
}

/* Makes a shape of the elements of an input. */
static bool
shape_argument(const Node *node, int position, Lengths *shape)
{
	TRY(input_at(node, position) != NULL && integers_argument(node, position, "", shape));
	for (int axis = 0; axis < shape->count; axis++)
		if (shape->at[axis].kind == LENGTH_ANY)
			shape->at[axis].kind = LENGTH_FREE;
	return count_per_row(shape) <= 1;
}

/* Constants and shapes */

static bool
constant(Node *node)
{
	Facts *output = &node->outputs[0];
	Bytes tensor = attribute(node, "value");

	if (tensor.size > 0)
		*output = tensor_facts(child_of(tensor, ATTRIBUTE_TENSOR));
	else if (attribute(node, "value_int").size > 0)
	{
		output->has_elements = true;
		append_length(&output->elements, known(integer_attribute(node, "value_int", 0)));
	}
	else if (attribute(node, "value_ints").size > 0)
	{
		output->has_elements = integers_attribute(node, "value_ints", &output->elements);
		append_length(&output->shape,
					  output->has_elements ? known(output->elements.count) : FREE_LENGTH);
	}
	else
		return attribute(node, "value_float").size > 0;
	return true;
}

/* An end of a range of positions, as Python has it. */
static int
clamp_position(i64 position, int length)
{
	position += position < 0 ? length : 0;
	return position < 0 ? 0 : position > length ? length : (int) position;
}

static bool
shape_of(Node *node)
{
	const Lengths *shape = &node->inputs[0]->shape;
	Facts *output = &node->outputs[0];
	int end = clamp_position(integer_attribute(node, "end", shape->count), shape->count);

	for (int i = clamp_position(integer_attribute(node, "start", 0), shape->count); i < end; i++)
		append_length(&output->elements, shape->at[i]);
	output->has_elements = true;
	return append_length(&output->shape, known(output->elements.count));
}

static bool
constant_of_shape(Node *node)
{
	Facts *output = &node->outputs[0];
	Facts value = tensor_facts(child_of(attribute(node, "value"), ATTRIBUTE_TENSOR));

	TRY(shape_argument(node, 0, &output->shape));
	output->contents = CONTENTS_APART;
	output->has_elements = value.has_elements && value.elements.count == 1 &&
						   output->shape.count == 1 && is_constant(output->shape.at[0]) &&
						   output->shape.at[0].value >= 0;
	for (int i = 0; output->has_elements && i < output->shape.at[0].value; i++)
		output->has_elements = append_length(&output->elements, value.elements.at[0]);
	return true;
}

static bool
is_single(const Facts *facts, Length *element)
{
	TRY(facts != NULL && facts->has_elements && facts->elements.count == 1);
	*element = facts->elements.at[0];
	return true;
}

static bool
range(Node *node)
{
	Facts *output = &node->outputs[0];
	Length start;
	Length end;
	Length step;

	if (!is_single(input_at(node, 0), &start) || !is_single(input_at(node, 1), &end) ||
		!is_single(input_at(node, 2), &step) || !is_exactly(start, 0) || !is_exactly(step, 1) ||
		!is_natural(end))
		return output->contents == CONTENTS_APART && append_length(&output->shape, FREE_LENGTH);
	output->contents = end.per_row ? CONTENTS_POSITIONS : CONTENTS_APART;
	output->step = for_one_row(end);
	output->is_natural = true;
	return append_length(&output->shape, end);
}

/* Changes of shape */

static bool
identity(Node *node)
{
	node->outputs[0] = *node->inputs[0];
	return true;
}

/* The parts of rows stay whole if as many elements lie outside their axis as before. */
static bool
reshape_to(Node *node, const Lengths *shape)
{
	const Lengths *before = &node->inputs[0]->shape;
	int from = row_axis(before);
	int to = row_axis(shape);

	TRY((from < 0) == (to < 0));
	TRY(are_equal(product_of(before, 0, from), product_of(shape, 0, to)));
	keep_contents(node, shape);
	return true;
}

/* The length that -1 stands for. */
static Length
remaining_length(Length total, Length others)
{
	Length rest = FREE_LENGTH;

	if (is_exactly(for_one_row(others), 1))
		rest = total;
	else if (total.kind == LENGTH_KNOWN && others.kind == LENGTH_KNOWN && others.value > 0)
		rest = known(total.value / others.value);
	rest.per_row = total.per_row && !others.per_row;
	return rest;
}

static bool
reshape(Node *node)
{
	const Lengths *before = &node->inputs[0]->shape;
	bool copies_at_zero = integer_attribute(node, "allowzero", 0) == 0;
	Lengths shape;
	int open = -1;

	TRY(shape_argument(node, 1, &shape));
	for (int axis = 0; axis < shape.count; axis++)
	{
		Length *length = &shape.at[axis];

		if (is_exactly(*length, -1))
		{
			open = axis;
			*length = known(1);
		}
		else if (copies_at_zero && is_exactly(*length, 0) && axis < before->count)
			*length = before->at[axis];
		else if (copies_at_zero && axis == row_axis(before))
			TRY(length->kind == LENGTH_KNOWN || length->per_row);
	}
	if (open >= 0)
		shape.at[open] = remaining_length(product_of(before, 0, before->count),
										  product_of(&shape, 0, shape.count));
	return reshape_to(node, &shape);
}

static bool
flatten(Node *node)
{
	const Lengths *before = &node->inputs[0]->shape;
	int axis = clamp_position(integer_attribute(node, "axis", 1), before->count);

	return reshape_to(
		node,
		&(Lengths){2, {product_of(before, 0, axis), product_of(before, axis, before->count)}});
}

static bool
squeeze(Node *node)
{
	const Lengths *before = &node->inputs[0]->shape;
	bool is_chosen[MOST_FOLLOWED] = {0};
	Lengths shape = {0};
	Lengths axes;

	TRY(integers_argument(node, 1, "axes", &axes) && resolve_axes(&axes, before->count, is_chosen));
	for (int axis = 0; axis < before->count; axis++)
	{
		TRY(axes.count > 0 || is_constant(before->at[axis]));
		if (axes.count > 0 ? !is_chosen[axis] : before->at[axis].value != 1)
			append_length(&shape, before->at[axis]);
	}
	keep_contents(node, &shape);
	return true;
}

static bool
unsqueeze(Node *node)
{
	const Lengths *before = &node->inputs[0]->shape;
	bool is_new[MOST_FOLLOWED] = {0};
	Lengths axes;

	TRY(integers_argument(node, 1, "axes", &axes));

	Lengths shape = {.count = before->count + axes.count};

	TRY(shape.count <= MOST_FOLLOWED && resolve_axes(&axes, shape.count, is_new));
	for (int axis = 0, old = 0; axis < shape.count; axis++)
		shape.at[axis] = is_new[axis] ? known(1) : before->at[old++];
	keep_contents(node, &shape);
	return true;
}

static bool
transpose(Node *node)
{
	const Lengths *before = &node->inputs[0]->shape;
	Lengths order;

	TRY(integers_attribute(node, "perm", &order));
	TRY(order.count == 0 || order.count == before->count);
	for (int axis = 0; axis < before->count; axis++)
	{
		int source = before->count - 1 - axis;

		TRY(order.count == 0 || resolve_axis(order.at[axis], before->count, &source));
		append_length(&node->outputs[0].shape, before->at[source]);
	}
	return true;
}

/* Repeating, joining and cutting */

static bool
expand(Node *node)
{
	Lengths shape;

	TRY(shape_argument(node, 1, &shape) && broadcast(&shape, &node->inputs[0]->shape));
	keep_contents(node, &shape);
	node->outputs[0].has_elements = false;
	return true;
}

static bool
tile(Node *node)
{
	const Facts *input = node->inputs[0];
	Lengths shape;

	TRY(input->contents == CONTENTS_APART);
	TRY(shape_argument(node, 1, &shape) && shape.count == input->shape.count);
	for (int axis = 0; axis < shape.count; axis++)
	{
		TRY(!input->shape.at[axis].per_row || is_exactly(shape.at[axis], 1));
		shape.at[axis] = times(shape.at[axis], input->shape.at[axis]);
	}
	node->outputs[0] = (Facts){.contents = CONTENTS_APART, .shape = shape};
	return true;
}

static bool
pad(Node *node)
{
	const Lengths *before = &node->inputs[0]->shape;
	Lengths pads;

	TRY(input_at(node, 3) == NULL && integers_argument(node, 1, "pads", &pads));
	TRY(pads.count == 2 * before->count && count_per_row(&pads) == 0);
	for (int axis = 0; axis < before->count; axis++)
	{
		bool is_kept = is_exactly(pads.at[axis], 0) && is_exactly(pads.at[before->count + axis], 0);

		append_length(&node->outputs[0].shape, is_kept ? before->at[axis] : FREE_LENGTH);
	}
	return true;
}

static bool
joins_coordinates(const Node *node, int axis)
{
	const Facts *first = node->inputs[0];

	TRY(first->contents == CONTENTS_POSITIONS && axis == first->shape.count - 1 &&
		is_exactly(first->shape.at[axis], 1));
	for (int i = 1; i < node->input_count; i++)
		TRY(node->inputs[i]->contents == CONTENTS_APART);
	return true;
}

static bool
concat(Node *node)
{
	Facts *output = &node->outputs[0];
	int axis = 0;

	output->shape = node->inputs[0]->shape;
	TRY(axis_attribute(node, 1, output->shape.count, &axis) && row_axis(&output->shape) != axis);
	output->shape.at[axis] = known(0);
	output->has_elements = true;
	for (int i = 0; i < node->input_count; i++)
	{
		const Facts *input = node->inputs[i];

		TRY(input != NULL && input->shape.count == output->shape.count &&
			row_axis(&input->shape) == row_axis(&output->shape));
		output->shape.at[axis] = plus(output->shape.at[axis], input->shape.at[axis]);
		output->has_elements &= input->has_elements;
		for (int at = 0; output->has_elements && at < input->elements.count; at++)
			output->has_elements = append_length(&output->elements, input->elements.at[at]);
	}
	if (joins_coordinates(node, axis))
	{
		output->contents = CONTENTS_COORDINATES;
		output->step = node->inputs[0]->step;
	}
	return true;
}

static bool
split(Node *node)
{
	int axis = 0;

	node->outputs[0].shape = node->inputs[0]->shape;
	TRY(axis_attribute(node, 0, node->inputs[0]->shape.count, &axis));
	TRY(node->outputs[0].contents == CONTENTS_APART);
	node->outputs[0].shape.at[axis] = FREE_LENGTH;
	node->all_alike = true;
	return true;
}

/* An axis of rows that is not taken whole becomes a free one, which the caller's check refuses. */
static bool
slice_axis(Facts *facts, int axis, Length start, Length end, Length step)
{
	Length *length = &facts->shape.at[axis];

	if (is_exactly(start, 0) && is_exactly(step, 1) &&
		(is_exactly(end, INT32_MAX) || are_equal(end, *length)))
		return true;
	TRY(!start.per_row && !end.per_row && !step.per_row);
	if (!is_constant(*length) || !is_constant(start) || !is_constant(end) || !is_exactly(step, 1))
	{
		*length = FREE_LENGTH;
		facts->has_elements = false;
		return true;
	}

	int first = clamp_position(start.value, length->value);
	int last = clamp_position(end.value, length->value);

	*length = known(last > first ? last - first : 0);
	if (facts->has_elements)
	{
		facts->elements.count = length->value;
		memmove(facts->elements.at, &facts->elements.at[first],
				sizeof(Length) * (size_t) length->value);
	}
	return true;
}

static bool
slice(Node *node)
{
	Lengths starts;
	Lengths ends;
	Lengths axes;
	Lengths steps;

	TRY(integers_argument(node, 1, "starts", &starts) && integers_argument(node, 2, "ends", &ends));
	TRY(integers_argument(node, 3, "axes", &axes) && integers_argument(node, 4, "steps", &steps));
	TRY(ends.count == starts.count && (axes.count == 0 || axes.count == starts.count) &&
		(steps.count == 0 || steps.count == starts.count));
	keep_contents(node, &node->inputs[0]->shape);
	for (int i = 0, axis = 0; i < starts.count; i++)
	{
		TRY(resolve_axis(axes.count > 0 ? axes.at[i] : known(i), node->inputs[0]->shape.count,
						 &axis));
		TRY(slice_axis(&node->outputs[0], axis, starts.at[i], ends.at[i],
					   steps.count > 0 ? steps.at[i] : known(1)));
	}
	return true;
}

/* Looking up */

/*
 * Whether each row looks in its own part of an axis of rows. Alone, its positions are in range and
 * not negative. In a batch they move on by the length of a part.
 */
static bool
finds_own_part(const Facts *data, int axis, const Facts *indices, Contents contents)
{
	return data->contents == CONTENTS_APART && indices->contents == contents &&
		   are_equal(indices->step, for_one_row(data->shape.at[axis]));
}

static bool
append_lengths(Lengths *shape, const Lengths *source, int first, int end)
{
	for (int i = first; i < end; i++)
		TRY(append_length(shape, source->at[i]));
	return true;
}

static bool
gather(Node *node)
{
	const Facts *data = node->inputs[0];
	const Facts *indices = input_at(node, 1);
	Facts *output = &node->outputs[0];
	int axis = 0;

	TRY(indices != NULL && axis_attribute(node, 0, data->shape.count, &axis));
	if (data->shape.at[axis].per_row)
	{
		TRY(finds_own_part(data, axis, indices, CONTENTS_POSITIONS));
		output->contents = CONTENTS_APART;
	}
	output->has_elements = data->has_elements && indices->has_elements;
	for (int i = 0, at = 0; output->has_elements && i < indices->elements.count; i++)
		output->has_elements = resolve_axis(indices->elements.at[i], data->elements.count, &at) &&
							   append_length(&output->elements, data->elements.at[at]);
	return append_lengths(&output->shape, &data->shape, 0, axis) &&
		   append_lengths(&output->shape, &indices->shape, 0, indices->shape.count) &&
		   append_lengths(&output->shape, &data->shape, axis + 1, data->shape.count);
}

/* The indices may be shorter than the data along the other axes. */
static bool
gather_elements(Node *node)
{
	const Lengths *data = &node->inputs[0]->shape;
	const Facts *indices = input_at(node, 1);
	int axis = 0;

	TRY(indices != NULL && indices->shape.count == data->count);
	TRY(axis_attribute(node, 0, data->count, &axis) && !data->at[axis].per_row);
	for (int i = 0; i < data->count; i++)
		if (i != axis && (data->at[i].per_row || indices->shape.at[i].per_row))
			TRY(are_equal(data->at[i], indices->shape.at[i]));
	node->outputs[0].shape = indices->shape;
	return true;
}

static bool
gather_nd(Node *node)
{
	const Facts *data = node->inputs[0];
	const Facts *indices = input_at(node, 1);
	Facts *output = &node->outputs[0];

	TRY(indices != NULL && indices->shape.count > 0);
	TRY(integer_attribute(node, "batch_dims", 0) == 0);

	Length depth = indices->shape.at[indices->shape.count - 1];

	TRY(is_constant(depth) && depth.value >= 1 && depth.value <= data->shape.count);
	if (row_axis(&data->shape) >= 0)
	{
		TRY(row_axis(&data->shape) == 0 && finds_own_part(data, 0, indices, CONTENTS_COORDINATES));
		output->contents = CONTENTS_APART;
	}
	return append_lengths(&output->shape, &indices->shape, 0, indices->shape.count - 1) &&
		   append_lengths(&output->shape, &data->shape, depth.value, data->shape.count);
}

/* It takes the flattened indices along the last axis, and makes a matrix of a vector. */
static bool
extract_features(Node *node)
{
	const Facts *indices = input_at(node, 1);
	Lengths *shape = &node->outputs[0].shape;

	*shape = node->inputs[0]->shape;
	TRY(indices != NULL && shape->count > 0 && !shape->at[shape->count - 1].per_row);
	TRY(row_axis(&indices->shape) <= 0);
	if (shape->count == 1)
		*shape = (Lengths){2, {known(1)}};
	shape->at[shape->count - 1] = product_of(&indices->shape, 0, indices->shape.count);
	return true;
}

const OperatorRule moving_rules[] = {
	{"", "Constant", constant, 0},
	{"", "Shape", shape_of, FIRST_INPUT},
	{"", "ConstantOfShape", constant_of_shape, 0},
	{"", "Range", range, 0},
	{"", "Identity", identity, FIRST_INPUT},
	{"", "Reshape", reshape, FIRST_INPUT},
	{"", "Flatten", flatten, FIRST_INPUT},
	{"", "Squeeze", squeeze, FIRST_INPUT},
	{"", "Unsqueeze", unsqueeze, FIRST_INPUT},
	{"", "Transpose", transpose, FIRST_INPUT},
	{"", "Expand", expand, FIRST_INPUT},
	{"", "Tile", tile, FIRST_INPUT},
	{"", "Pad", pad, FIRST_INPUT},
	{"", "Concat", concat, ALL_INPUTS},
	{"", "Split", split, FIRST_INPUT},
	{"", "Slice", slice, FIRST_INPUT},
	{"", "Gather", gather, ALL_INPUTS},
	{"", "GatherElements", gather_elements, ALL_INPUTS},
	{"", "GatherND", gather_nd, ALL_INPUTS},
	{"ai.onnx.ml", "ArrayFeatureExtractor", extract_features, ALL_INPUTS},
	{0}};
