/*
 * A large flat state inside an expanded object.
 *
 * The executor copies each new flat state to the aggregate's memory, and cannot be interrupted
 * while it does. It takes an expanded object that lies there already as it is.
 */
#pragma once

#include "pg/call.h"

#include "utils/expandeddatum.h"

typedef struct WrappedState
{
	ExpandedObjectHeader header;
	struct varlena *flat;
} WrappedState;

extern const ExpandedObjectMethods wrapped_state_methods;

/* Copies the state into a child of the aggregate's memory. */
Datum wrap_state(Context *cx, MemoryContext aggregate_memory, const struct varlena *state);

/* The flat state inside, or else the datum itself. */
static inline Datum
unwrapped_state(Datum state)
{
	if (likely(!VARATT_IS_EXTERNAL_EXPANDED(DatumGetPointer(state))))
		return state;

	const ExpandedObjectHeader *header = DatumGetEOHP(state);

	return header->eoh_methods == &wrapped_state_methods
			   ? PointerGetDatum(((const WrappedState *) header)->flat)
			   : state;
}
