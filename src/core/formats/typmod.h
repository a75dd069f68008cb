/* What a column declares about its tensors, and how that packs into 31 bits. */
#pragma once

#include "core/base/tensor.h"

#define ANY_LENGTH (-1)

typedef struct Modifier
{
	DType dtype; /* or DT_NONE */
	bool has_shape;
	Shape shape;
} Modifier;

typedef struct ModifierText
{
	char text[sizeof(ShapeText) + 16];
} ModifierText;

/* From the words between the parentheses of `tensor(...)`. */
bool typmod_parse(Context *cx, const char *const *words, int count, i32 *typmod);
/* A negative typmod declares nothing. */
bool typmod_decode(Context *cx, i32 typmod, Modifier *modifier);
ModifierText modifier_text(const Modifier *modifier);
bool modifier_check_shape(Context *cx, const Modifier *modifier, const Shape *shape);
/* Whether every tensor that satisfies `from` also satisfies `to`, with no conversion. */
bool modifier_implies(const Modifier *from, const Modifier *to);
