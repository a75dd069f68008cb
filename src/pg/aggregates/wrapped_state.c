/* A large flat state inside an expanded object. */
#include "pg/aggregates/wrapped_state.h"

#include "utils/memutils.h"

static Size
flat_size(ExpandedObjectHeader *header)
{
	return VARSIZE(((WrappedState *) header)->flat);
}

static void
flatten(ExpandedObjectHeader *header, void *result, Size size)
{
	BEGIN_CALL(cx);

	CHECK(context_copy(cx, result, ((WrappedState *) header)->flat, size));
}

const ExpandedObjectMethods wrapped_state_methods = {flat_size, flatten};

Datum
wrap_state(Context *cx, MemoryContext aggregate_memory, const struct varlena *state)
{
	MemoryContext memory =
		AllocSetContextCreate(aggregate_memory, "tensor aggregate state", ALLOCSET_SMALL_SIZES);
	WrappedState *wrapped = MemoryContextAlloc(memory, sizeof(WrappedState));

	EOH_init_header(&wrapped->header, &wrapped_state_methods, memory);
	wrapped->flat = context_allocate_in(cx, memory, VARSIZE(state));
	CHECK(wrapped->flat != NULL && context_copy(cx, wrapped->flat, state, VARSIZE(state)));
	return EOHPGetRWDatum(&wrapped->header);
}
