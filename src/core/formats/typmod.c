/*
 * What a column declares about its tensors, and how that packs into 31 bits.
 *
 * The top 5 bits are the dtype's code plus 1, or 0. The other 26 number the shape: 0 is none, and
 * each row of `layouts` owns the next range of numbers, in which the axes are the digits. A shape
 * takes the first row that fits it. These numbers are stored in catalogs: only ever append rows.
 */
#include "core/formats/typmod.h"

#include "core/base/ascii.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#define SHAPE_BITS 26

/* The longest length on each axis; an axis with 0 can only be -1. */
static const Shape layouts[] = {
	{1, {16777216}},
	{2, {4096, 4096}},
	{2, {0, 1048576}},
	{2, {262144, 0}},
	{2, {32, 65536}},
	{2, {65536, 16}},
	{3, {128, 128, 128}},
	{3, {4, 1024, 1024}},
	{3, {512, 512, 4}},
	{3, {0, 512, 4096}},
	{3, {0, 0, 65536}},
	{4, {32, 32, 32, 32}},
	{4, {0, 4, 512, 512}},
	{4, {0, 512, 512, 4}},
	{4, {0, 64, 64, 64}},
	{4, {0, 0, 0, 65536}},
	{5, {8, 8, 8, 8, 8}},
	{6, {4, 4, 4, 4, 4, 4}},
	{7, {0}},
	{8, {0}},
	{9, {0}},
	{10, {0}},
	{11, {0}},
	{12, {0}},
	{13, {0}},
	{14, {0}},
	{15, {0}},
	{16, {0}},
};

/* A digit is the length plus 1, so that -1 is 0. */
static i32
radix(const Shape *layout, int axis)
{
	return layout->lengths[axis] == 0 ? 1 : layout->lengths[axis] + 2;
}

static i32
layout_size(const Shape *layout)
{
	i32 size = 1;

	for (int axis = 0; axis < layout->rank; axis++)
		size *= radix(layout, axis);
	return size;
}

/* 0 if no layout fits. */
static i32
shape_number(const Shape *shape)
{
	i32 first = 1;

	for (const Shape *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++)
	{
		i32 number = 0;
		int axis = 0;

		for (; layout->rank == shape->rank && axis < shape->rank &&
			   shape->lengths[axis] < radix(layout, axis) - 1;
			 axis++)
			number = number * radix(layout, axis) + shape->lengths[axis] + 1;
		if (layout->rank == shape->rank && axis == shape->rank)
			return first + number;
		first += layout_size(layout);
	}
	return 0;
}

static bool
parse_length(Context *cx, const char *word, Shape *shape)
{
	char *end = NULL;

	errno = 0;

	long length = strtol(word, &end, 10);

	if (end == word || *end != '\0' || errno != 0 || length < ANY_LENGTH || length > INT32_MAX)
	{
		error_set(cx, STATUS_PARAMETER, "invalid length \"%s\" in tensor type modifier",
				  excerpt(word, strlen(word)).text);
		return FAIL_HINT(cx, "Write the dtype first, then the lengths; -1 is any length.");
	}
	if (shape->rank == MAX_RANK)
		return FAIL(cx, STATUS_PARAMETER, "a tensor cannot have more than %d axes", MAX_RANK);
	shape->lengths[shape->rank++] = (i32) length;
	return true;
}

bool
typmod_parse(Context *cx, const char *const *words, int count, i32 *typmod)
{
	DType dtype = DT_NONE;
	Shape shape = {0};

	if (count == 0)
		return FAIL(cx, STATUS_PARAMETER, "tensor type modifier is empty");
	if (is_letter(words[0][0]))
		TRY(dtype_parse(cx, words[0], strlen(words[0]), &dtype));
	for (int i = dtype == DT_NONE ? 0 : 1; i < count; i++)
		TRY(parse_length(cx, words[i], &shape));

	i32 number = shape.rank > 0 ? shape_number(&shape) : 0;

	if (shape.rank > 0 && number == 0)
	{
		error_set(cx, STATUS_PARAMETER, "shape %s does not fit in a type modifier",
				  shape_text(&shape).text);
		return FAIL_HINT(cx, "Use -1 for some axes, or a CHECK constraint on shape().");
	}
	ASSERT(number >= 0 && number < 1 << SHAPE_BITS);
	*typmod = (dtype + 1) << SHAPE_BITS | number;
	return true;
}

bool
typmod_decode(Context *cx, i32 typmod, Modifier *modifier)
{
	i32 number = typmod < 0 ? 0 : typmod & ((1 << SHAPE_BITS) - 1);
	const Shape *layout = layouts;

	modifier->dtype = typmod < 0 ? DT_NONE : (DType) ((typmod >> SHAPE_BITS) - 1);
	modifier->has_shape = number > 0;
	for (number--; layout < layouts + COUNT_OF(layouts) && number >= layout_size(layout); layout++)
		number -= layout_size(layout);
	if (modifier->dtype >= DTYPE_COUNT || layout == layouts + COUNT_OF(layouts))
		return FAIL(cx, STATUS_PARAMETER, "invalid tensor type modifier %d", typmod);
	modifier->shape.rank = modifier->has_shape ? layout->rank : 0;
	for (int axis = modifier->shape.rank - 1; axis >= 0; axis--)
	{
		modifier->shape.lengths[axis] = number % radix(layout, axis) - 1;
		number /= radix(layout, axis);
	}
	return true;
}

ModifierText
modifier_text(const Modifier *modifier)
{
	ModifierText out = {""};
	ShapeText shape = shape_text(&modifier->shape);

	if (modifier->dtype != DT_NONE)
		(void) snprintf(out.text, sizeof(out.text), "(%s%s%s", dtype_name(modifier->dtype),
						modifier->has_shape ? "," : "", shape.text + 1);
	else if (modifier->has_shape)
		memcpy(out.text, shape.text, sizeof(shape.text));
	return out;
}

static bool
allows_shape(const Modifier *modifier, const Shape *shape)
{
	bool fits = modifier->shape.rank == shape->rank;

	for (int axis = 0; fits && axis < shape->rank; axis++)
		fits = modifier->shape.lengths[axis] == ANY_LENGTH ||
			   modifier->shape.lengths[axis] == shape->lengths[axis];
	return fits || !modifier->has_shape;
}

bool
modifier_check_shape(Context *cx, const Modifier *modifier, const Shape *shape)
{
	return allows_shape(modifier, shape) ||
		   FAIL(cx, STATUS_DATA, "expected a tensor of shape %s, not %s",
				shape_text(&modifier->shape).text, shape_text(shape).text);
}

/* Only ANY_LENGTH in `to` allows an ANY_LENGTH in `from`, since it equals no other length. */
bool
modifier_implies(const Modifier *from, const Modifier *to)
{
	return (to->dtype == DT_NONE || to->dtype == from->dtype) &&
		   (from->has_shape ? allows_shape(to, &from->shape) : !to->has_shape);
}
