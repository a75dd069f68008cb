/* The results of a call site for arguments that it has seen, as the inner rows of a join repeat. */
#pragma once

#include "onnx/base.h"

typedef struct MemoEntry
{
	struct MemoEntry *next;
	uint32 hash;
	/* 0 until it is computed. */
	Datum result;
	/* For the batch that is computing it: the first row with these arguments, or else -1. */
	int row;
	Datum arguments[FLEXIBLE_ARRAY_MEMBER];
} MemoEntry;

/* Zeros make an empty one. It allocates in `memory`, which is its own. */
typedef struct Memo
{
	MemoryContext memory;
	MemoEntry **buckets;
	int count;
	size_t bytes;
	bool has_hit;
	/* Once it has filled up with no hit, it costs nothing more. */
	bool has_given_up;
} Memo;

/* Finds or adds the entry for these varlenas. NULL if there is no room for a new one. */
MemoEntry *memo_enter(Memo *memo, const NullableDatum *arguments, int count);
void memo_set_result(Memo *memo, MemoEntry *entry, Datum result);
/* Empties a memo that is full, so no entry may be in use. */
void memo_make_room(Memo *memo);
void memo_clear(Memo *memo);

/* A pointer into memory says nothing of what lies there now. */
static inline bool
is_stored_value(Datum value)
{
	const struct varlena *pointer = (const struct varlena *) DatumGetPointer(value);

	return !VARATT_IS_EXTERNAL(pointer) || VARATT_IS_EXTERNAL_ONDISK(pointer);
}

/* Compares two varlenas as they are stored, so equal values may be taken for different. */
static inline bool
same_stored_value(Datum a, Datum b)
{
	const struct varlena *left = (const struct varlena *) DatumGetPointer(a);
	const struct varlena *right = (const struct varlena *) DatumGetPointer(b);

	return is_stored_value(a) && VARSIZE_ANY(left) == VARSIZE_ANY(right) &&
		   memcmp(left, right, VARSIZE_ANY(left)) == 0;
}

Datum copy_varlena(MemoryContext memory, Datum value);
