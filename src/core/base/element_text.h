/* Printing one element. */
#pragma once

#include "core/base/context.h"

/* The most that element_print() writes. */
#define MAX_ELEMENT_TEXT 32

/* Returns the end of what it wrote, which is not terminated. */
char *element_print(const Host *host, DType dtype, const void *element, char *out);

/* The same for `count` elements, each with a comma after it. */
char *element_print_many(const Host *host, DType dtype, const void *elements, size_t count,
						 char *out);

/* For a message: element_text(...).text. */
typedef struct ElementText
{
	char text[MAX_ELEMENT_TEXT + 1];
} ElementText;

ElementText element_text(const Host *host, DType dtype, const void *element);
