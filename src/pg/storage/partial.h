/* Reading part of a stored tensor without fetching the rest of it. */
#pragma once

#include "pg/call.h"

#include "core/base/selection.h"

typedef struct PartialTensor
{
	/* Its data is NULL while it still lies in the TOAST table. */
	Tensor tensor;
	struct varatt_external pointer;
} PartialTensor;

void partial_install(void);

/* True for a large uncompressed value in a TOAST table. */
bool is_read_in_parts(Datum datum);
/* Of such a value this fetches only the header. */
PartialTensor partial_open(Context *cx, Datum datum);
/* A new tensor. Fetches the chunks from the first selected element to the last. */
Tensor partial_read(Context *cx, const PartialTensor *source, const Selection *selection);
