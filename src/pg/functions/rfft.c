/* rfft(t, axis), which returns a row of two tensors. */
#include "pg/rows.h"
#include "pg/storage/fetch.h"

#include "core/ops/signal/spectra.h"

ENTRY_POINT(tensor_rfft_parts)
{
	BEGIN_CALL(cx);
	FmgrInfo *site = fcinfo->flinfo;
	Tensor source = tensor_arg(cx, fcinfo, 0);
	Tensor re;
	Tensor im;

	if (site->fn_extra == NULL)
	{
		site->fn_extra = MemoryContextAlloc(site->fn_mcxt, sizeof(KeptMemory));
		*(KeptMemory *) site->fn_extra = (KeptMemory){site->fn_mcxt, NULL};
	}
	CHECK(tensor_rfft(cx, site->fn_extra, &source, PG_GETARG_INT32(1), &re, &im));

	Datum values[] = {tensor_datum(cx, &re), tensor_datum(cx, &im)};

	return end_call(cx, row_datum(fcinfo, values));
}
