/*
 * What is known of a value in a graph, without running it.
 *
 * Each fact relates two things: the value in a run on N rows, and the value in a run on one of
 * those rows alone. The axis of the batch whose length is `per_row` is N times as long, and has a
 * part for each row. A value has at most one such axis.
 */
#pragma once

#include "onnx/runtime/protobuf.h"

/* The most axes, and the most elements, that are followed. */
#define MOST_FOLLOWED 8

typedef enum LengthKind
{
	/* Any integer. */
	LENGTH_ANY,
	/* Not negative. */
	LENGTH_FREE,
	/* The length of an input's axis, which `value` identifies. */
	LENGTH_NAMED,
	LENGTH_KNOWN
} LengthKind;

/* An axis's length, or an integer computed from such. It never depends on what the rows contain. */
typedef struct Length
{
	/* These describe it for a row alone. */
	i32 value;
	u8 kind;
	/* Whether a batch has N times that. Otherwise it has the same. */
	bool per_row;
} Length;

typedef struct Lengths
{
	int count;
	Length at[MOST_FOLLOWED];
} Lengths;

typedef enum Contents
{
	/* Nothing is known, not even the shape. */
	CONTENTS_UNKNOWN,
	/* Only the shape is known, and any `elements`. */
	CONTENTS_MIXED,
	/* Each row's part is the row's own value. With no axis for rows, it depends on none of them. */
	CONTENTS_APART,
	/* Row i's part is its own value plus i times `step`: positions in something that has rows. */
	CONTENTS_POSITIONS,
	/* Along the last axis, the first element is such a position and the others are apart. */
	CONTENTS_COORDINATES
} Contents;

typedef struct Facts
{
	Contents contents;
	Lengths shape;
	/* For a few integers of rank 0 or 1, such as a shape. */
	bool has_elements;
	Lengths elements;
	/* Whether the elements are integers and none is negative. Positions always are. */
	bool is_natural;
	Length step;
} Facts;

#define FREE_LENGTH ((Length){.kind = LENGTH_FREE})

/* Beyond 32 bits it is just large, or just negative. */
static inline Length
known(i64 value)
{
	if (value < INT32_MIN || value > INT32_MAX)
		return (Length){.kind = value < 0 ? LENGTH_ANY : LENGTH_FREE};
	return (Length){(i32) value, LENGTH_KNOWN, false};
}

static inline bool
is_constant(Length length)
{
	return length.kind == LENGTH_KNOWN && !length.per_row;
}

static inline bool
is_exactly(Length length, i32 value)
{
	return is_constant(length) && length.value == value;
}

static inline bool
is_natural(Length length)
{
	return length.kind != LENGTH_ANY && length.value >= 0;
}

static inline Length
for_one_row(Length length)
{
	length.per_row = false;
	return length;
}

static inline bool
are_equal(Length a, Length b)
{
	return a.kind >= LENGTH_NAMED && a.kind == b.kind && a.value == b.value &&
		   a.per_row == b.per_row;
}

/* At most one of them may be per row. */
static inline Length
times(Length a, Length b)
{
	Length product = {.kind = is_natural(a) && is_natural(b) ? LENGTH_FREE : LENGTH_ANY};

	if (a.kind == LENGTH_KNOWN && b.kind == LENGTH_KNOWN)
		product = known((i64) a.value * b.value);
	else if (is_exactly(for_one_row(a), 1))
		product = b;
	else if (is_exactly(for_one_row(b), 1))
		product = a;
	product.per_row = a.per_row || b.per_row;
	return product;
}

/* Neither may be per row. */
static inline Length
plus(Length a, Length b)
{
	if (is_constant(a) && is_constant(b))
		return known((i64) a.value + b.value);
	return (Length){.kind = is_natural(a) && is_natural(b) ? LENGTH_FREE : LENGTH_ANY};
}

static inline Length
product_of(const Lengths *lengths, int first, int end)
{
	Length product = known(1);

	for (int i = first; i < end; i++)
		product = times(product, lengths->at[i]);
	return product;
}

static inline int
count_per_row(const Lengths *lengths)
{
	int count = 0;

	for (int i = 0; i < lengths->count; i++)
		count += lengths->at[i].per_row;
	return count;
}

/* -1 if there is none. */
static inline int
row_axis(const Lengths *shape)
{
	for (int axis = 0; axis < shape->count; axis++)
		if (shape->at[axis].per_row)
			return axis;
	return -1;
}

static inline bool
append_length(Lengths *lengths, Length length)
{
	TRY(lengths->count < MOST_FOLLOWED);
	lengths->at[lengths->count++] = length;
	return true;
}
