/* Finding values in an array of categories, which is usually the same from row to row. */
#pragma once

#include "pg/array_items.h"
#include "pg/call.h"

#include "utils/typcache.h"

typedef struct Categories
{
	/* With the equality function, and the hash function if the type has one. */
	TypeCacheEntry *type;
	ItemLayout layout;
	Oid collation;
	bool is_literal;

	/* Holds the rest, and is reset when a call brings another array. */
	MemoryContext memory;
	/* The array as it arrived: flat, compressed or a TOAST pointer. NULL until it is read. */
	struct varlena *key;
	uint64 toast_epoch;
	NullableDatum *items;
	int count;
	/* The position of the first NULL, or -1. */
	int null_position;
	/* The comparisons that searches have made so far. Enough of them pay for the index. */
	int64 comparisons;
	struct positions_hash *index;
} Categories;

/* For arrays of this type. `argument` is their expression, or NULL. They live in `memory`. */
Categories *categories_create(Oid array_type, Oid collation, const Node *argument,
							  MemoryContext memory);
/* Makes `array` the one to search. */
bool categories_read(Context *cx, Categories *categories, Datum array);
/* The position of the first category that equals the value, or -1. NULL equals NULL here. */
int categories_find(Categories *categories, NullableDatum value);
