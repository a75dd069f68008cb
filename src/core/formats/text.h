/* The text form of a tensor; see docs/formats.md. */
#pragma once

#include "core/base/tensor.h"

bool text_read(Context *cx, const char *text, size_t length, Tensor *result);

typedef enum TextStyle
{
	TEXT_LITERAL, /* reads back to the same tensor */
	TEXT_JSON	  /* nested arrays alone, with NaN and infinities as strings */
} TextStyle;

/* Gives a terminated string that the Context holds. */
bool text_write(Context *cx, const Tensor *tensor, TextStyle style, char **text, size_t *length);

/* One short line: dtype, shape, extremes, mean, count of NaN and the first values. */
bool text_describe(Context *cx, const Tensor *tensor, char **text);

/* A grid. If the tensor's data is NULL, Host.read_part fetches what is shown from `unfetched`. */
bool text_pretty(Context *cx, const Tensor *tensor, const void *unfetched, char **text);
/* A picture of at most `width` characters a line, in UTF-8 or in ASCII, and then a caption. */
bool text_plot(Context *cx, const Tensor *tensor, i32 width, bool is_unicode, char **text);
