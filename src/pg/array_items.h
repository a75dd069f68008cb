/* Reading the items of a SQL array in order. */
#pragma once

#include "postgres.h"

#include "utils/array.h"
#include "utils/arrayaccess.h"
#include "utils/lsyscache.h"

/* How the items of an array are laid out. Looking it up is slow, so a call site keeps it. */
typedef struct ItemLayout
{
	int16 length;
	bool by_value;
	char alignment;
} ItemLayout;

static inline ItemLayout
item_layout(Oid type)
{
	ItemLayout layout;

	get_typlenbyvalalign(type, &layout.length, &layout.by_value, &layout.alignment);
	return layout;
}

typedef struct ArrayItems
{
	array_iter position;
	ItemLayout layout;
	int count;
	/* How many items have been read. */
	int done;
} ArrayItems;

/* The array may be flat or expanded. */
static inline ArrayItems
array_items(ArrayType *array, ItemLayout layout)
{
	AnyArrayType *any = (AnyArrayType *) array;
	ArrayItems items = {.layout = layout, .count = ArrayGetNItems(AARR_NDIM(any), AARR_DIMS(any))};

	array_iter_setup(&items.position, any);
	return items;
}

/* False after the last item. */
static inline bool
array_next_item(ArrayItems *items, NullableDatum *item)
{
	if (items->done == items->count)
		return false;
	item->value =
		array_iter_next(&items->position, &item->isnull, items->done++, items->layout.length,
						items->layout.by_value, items->layout.alignment);
	return true;
}
