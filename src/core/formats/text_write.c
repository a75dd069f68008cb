/* Writing a tensor as text. */
#include "core/formats/text.h"

#include "core/base/element_text.h"
#include "core/formats/base64.h"

#include <stdio.h>

/* Past this, digits could outgrow the 1 GB that PostgreSQL allows a string. */
#define MAX_DECIMAL_ELEMENTS ((size_t) 1 << 22)
#define MAX_TEXT_BYTES (((size_t) 1 << 30) - 64)
#define MAX_PREFIX (sizeof(ShapeText) + 32)

/* The most that one item adds: the element in quotes, a comma and brackets. */
#define MAX_ITEM (MAX_ELEMENT_TEXT + 3 + 2 * MAX_RANK)

#define RESERVED_ITEMS (MAX_ITEM / MAX_ELEMENT_TEXT + 1)
#define MAX_RUN 4096

typedef struct Buffer
{
	char *start;
	char *at;
	size_t capacity;
} Buffer;

static bool
fail_too_long(Context *cx)
{
	return FAIL(cx, STATUS_LIMIT, "tensor is too large to write as JSON");
}

static bool
buffer_grow(Context *cx, Buffer *buffer, size_t capacity)
{
	size_t used = (size_t) (buffer->at - buffer->start);
	char *larger = NULL;

	if (buffer->capacity == MAX_TEXT_BYTES)
		return fail_too_long(cx);
	buffer->capacity = LESSER(capacity, MAX_TEXT_BYTES);
	ASSERT(used < buffer->capacity);
	TRY(ALLOCATE(cx, larger, buffer->capacity));
	if (buffer->start != NULL)
	{
		TRY(context_copy(cx, larger, buffer->start, used));
		context_drop(cx, buffer->start);
	}
	buffer->start = larger;
	buffer->at = larger + used;
	return true;
}

static char *
write_item(const Host *host, const Tensor *tensor, size_t index, TextStyle style, char *at)
{
	bool quoted =
		style == TEXT_JSON && !isfinite(element_value(tensor->dtype, tensor->data, index));

	if (quoted)
		*at++ = '"';
	at = element_print(host, tensor->dtype, tensor_at(tensor, index), at);
	if (quoted)
		*at++ = '"';
	return at;
}

/* In JSON, an empty tensor is nested as far as its first empty axis, with [] for an item. */
static bool
write_nested(Context *cx, const Tensor *tensor, TextStyle style, Buffer *buffer)
{
	const i32 *lengths = tensor->shape.lengths;
	i32 position[MAX_RANK] = {0};
	int rank = 0;

	while (rank < tensor->shape.rank && lengths[rank] > 0)
		rank++;

	size_t count = shape_span(&tensor->shape, 0, rank);
	int opening = rank;
	/* With its comma, no item is shorter than "0,", "[]," or "0.0,". */
	size_t shortest = tensor->count == 0										? 3
					  : tensor->dtype == DT_b8 || dtype_is_float(tensor->dtype) ? 4
																				: 2;
	size_t least = count * shortest;

	for (int axis = 0; axis < rank; axis++)
		least += 2 * shape_span(&tensor->shape, 0, axis);
	if (least > MAX_TEXT_BYTES)
		return fail_too_long(cx);
	for (size_t i = 0; i < count; i++)
	{
		TRY(i == 0 || context_continue(cx));
		if ((size_t) (buffer->at - buffer->start) + MAX_ITEM >= buffer->capacity)
			TRY(buffer_grow(cx, buffer, 2 * buffer->capacity));

		char *at = buffer->at;

		for (; opening > 0; opening--)
			*at++ = '[';

		/* All of a row but its last item, if there is room, needs none of the rest of this loop. */
		size_t room = (buffer->capacity - (size_t) (at - buffer->start)) / (MAX_ELEMENT_TEXT + 1);

		if (style == TEXT_LITERAL && rank > 0 && room > RESERVED_ITEMS)
		{
			size_t run = LESSER(LESSER(room - RESERVED_ITEMS, MAX_RUN),
								(size_t) (lengths[rank - 1] - position[rank - 1] - 1));

			at = element_print_many(cx->host, tensor->dtype, tensor_at(tensor, i), run, at);
			position[rank - 1] += (i32) run;
			i += run;
		}
		at = tensor->count > 0 ? write_item(cx->host, tensor, i, style, at) : stpcpy(at, "[]");
		for (int axis = rank - 1; axis >= 0 && ++position[axis] == lengths[axis]; axis--)
		{
			position[axis] = 0;
			*at++ = ']';
			opening++;
		}
		if (i + 1 < count)
			*at++ = ',';
		ASSERT(at < buffer->start + buffer->capacity);
		buffer->at = at;
	}
	return true;
}

bool
text_write(Context *cx, const Tensor *tensor, TextStyle style, char **text, size_t *length)
{
	DType dtype = tensor->dtype;
	bool literal = style == TEXT_LITERAL;
	bool encoded = literal && tensor->count > MAX_DECIMAL_ELEMENTS;
	size_t expected =
		encoded ? base64_length(tensor_bytes(tensor)) : tensor->count * (5 + 2 * dtype_size(dtype));
	Buffer buffer = {0};

	TRY(buffer_grow(cx, &buffer, MAX_PREFIX + MAX_ITEM + expected));
	if (encoded || (literal && tensor->count == 0))
	{
		buffer.at += snprintf(buffer.at, MAX_PREFIX, "%s%s:%s", dtype_name(dtype),
							  shape_text(&tensor->shape).text, encoded ? "base64:" : "[]");
		TRY(base64_encode(cx, buffer.at, tensor->data, tensor_bytes(tensor)));
		buffer.at += expected;
	}
	else
	{
		if (literal && dtype != DT_b8 && dtype != DT_i64 && dtype != DT_f64)
			buffer.at = stpcpy(stpcpy(buffer.at, dtype_name(dtype)), ":");
		TRY(write_nested(cx, tensor, style, &buffer));
	}
	ASSERT(buffer.at < buffer.start + buffer.capacity);
	*buffer.at = '\0';
	*text = buffer.start;
	*length = (size_t) (buffer.at - buffer.start);
	return true;
}
