/* Reading a node's attributes and constants. The field numbers are those of onnx.proto. */
#include "onnx/separation/node.h"

#define NODE_ATTRIBUTE 5
#define ATTRIBUTE_NAME 1
#define ATTRIBUTE_INTEGER 3
#define ATTRIBUTE_INTEGERS 8
#define TENSOR_LENGTHS 1
#define TENSOR_TYPE 2
#define TENSOR_INT32_DATA 5
#define TENSOR_INT64_DATA 7
#define TENSOR_RAW_DATA 9
#define TYPE_INT32 6
#define TYPE_INT64 7
#define TYPE_BOOL 9

/* Exporters write the ends of the range for "to the end", and any large number does for that. */
static Length
clamped(i64 value)
{
	return known(value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : value);
}

/* Reads a repeated field, packed or not. */
static bool
read_integers(Bytes message, u32 number, Lengths *integers)
{
	integers->count = 0;
	for (Field field; read_field(&message, &field);)
	{
		if (field.number != number)
			continue;
		if (!field.is_delimited)
			TRY(append_length(integers, clamped((i64) field.value)));
		for (u64 value = 0; field.is_delimited && read_varint(&field.contents, &value);)
			TRY(append_length(integers, clamped((i64) value)));
	}
	return true;
}

/* They are signed and little-endian. */
static bool
read_raw_integers(Bytes raw, size_t width, Lengths *integers)
{
	integers->count = 0;
	for (size_t start = 0; start + width <= raw.size; start += width)
	{
		u64 value = raw.data[start + width - 1] < 0x80 ? 0 : UINT64_MAX;

		for (size_t i = width; i-- > 0;)
			value = value << 8 | raw.data[start + i];
		TRY(append_length(integers, clamped((i64) value)));
	}
	return true;
}

Facts
tensor_facts(Bytes tensor)
{
	Facts facts = {.contents = CONTENTS_APART};
	u64 type = number_of(tensor, TENSOR_TYPE, 0);
	size_t width = type == TYPE_INT64 ? 8 : type == TYPE_INT32 ? 4 : type == TYPE_BOOL ? 1 : 0;

	if (!read_integers(tensor, TENSOR_LENGTHS, &facts.shape))
		return (Facts){0};
	if (width == 0 || facts.shape.count > 1)
		return facts;

	Bytes raw = child_of(tensor, TENSOR_RAW_DATA);
	u32 typed = type == TYPE_INT64 ? TENSOR_INT64_DATA : TENSOR_INT32_DATA;

	facts.has_elements =
		(raw.size > 0 ? read_raw_integers(raw, width, &facts.elements)
					  : read_integers(tensor, typed, &facts.elements)) &&
		is_exactly(product_of(&facts.shape, 0, facts.shape.count), facts.elements.count);
	return facts;
}

Bytes
attribute(const Node *node, const char *name)
{
	Bytes rest = node->message;

	for (Field field; read_field(&rest, &field);)
		if (field.number == NODE_ATTRIBUTE &&
			is_text(child_of(field.contents, ATTRIBUTE_NAME), name))
			return field.contents;
	return (Bytes){rest.data, 0};
}

i64
integer_attribute(const Node *node, const char *name, i64 if_absent)
{
	Bytes found = attribute(node, name);

	return found.size > 0 ? (i64) number_of(found, ATTRIBUTE_INTEGER, 0) : if_absent;
}

bool
integers_attribute(const Node *node, const char *name, Lengths *integers)
{
	return read_integers(attribute(node, name), ATTRIBUTE_INTEGERS, integers);
}

bool
integers_argument(const Node *node, int position, const char *name, Lengths *integers)
{
	const Facts *input = input_at(node, position);

	if (input == NULL)
		return integers_attribute(node, name, integers);
	*integers = input->elements;
	return input->has_elements;
}

bool
resolve_axis(Length given, int rank, int *axis)
{
	TRY(is_constant(given) && given.value >= -rank && given.value < rank);
	*axis = given.value < 0 ? given.value + rank : given.value;
	return true;
}

bool
axis_attribute(const Node *node, i64 if_absent, int rank, int *axis)
{
	return resolve_axis(known(integer_attribute(node, "axis", if_absent)), rank, axis);
}

bool
resolve_axes(const Lengths *given, int rank, bool *is_chosen)
{
	for (int i = 0, axis = 0; i < given->count; i++)
	{
		TRY(resolve_axis(given->at[i], rank, &axis) && !is_chosen[axis]);
		is_chosen[axis] = true;
	}
	return true;
}

/* Two lengths that are per row need no check: unless they are equal, the batch fails. */
bool
broadcast(Lengths *shape, const Lengths *other)
{
	Lengths result = {.count = shape->count > other->count ? shape->count : other->count};

	for (int back = 1; back <= result.count; back++)
	{
		Length a = back <= shape->count ? shape->at[shape->count - back] : known(1);
		Length b = back <= other->count ? other->at[other->count - back] : known(1);
		Length *length = &result.at[result.count - back];

		if (is_exactly(a, 1) || is_exactly(b, 1))
			*length = is_exactly(a, 1) ? b : a;
		else if (a.per_row != b.per_row)
			return false;
		else if (are_equal(a, b) || a.per_row || is_constant(a))
			*length = a;
		else
			*length = is_constant(b) ? b : FREE_LENGTH;
	}
	*shape = result;
	return true;
}
