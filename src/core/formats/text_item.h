/* Reading one item of a tensor's text, in any spelling. */
#pragma once

#include "core/base/number.h"
#include "core/formats/scanner.h"

typedef struct Item
{
	Number number;
	bool is_boolean;
	/* Where it starts in the text, and where its sign or digits do. */
	const char *start;
	const char *digits;
} Item;

/* It may be bare, quoted, or a NumPy scalar such as np.float32(0.5) or np.True_. */
bool item_read(Scanner *in, Item *item);
/* By the rules of assignment. An error gives the item's position. */
bool item_store(Scanner *in, const Item *item, DType dtype, void *out);
