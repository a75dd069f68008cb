/* What the transition function of a fit keeps between rows, for all of its groups. */
#pragma once

#include "pg/aggregates/fixed_argument.h"
#include "pg/storage/fetch.h"
#include "pg/storage/lookahead.h"

/* The position of the options among the arguments of a transition function that takes x. */
#define OPTIONS_ARGUMENT 3

/* It is only a hint: Citus gives each row a new one. */
typedef struct FitSite
{
	Lookahead lookahead;
	/* Whether rows after a group's first need no look at their options. */
	bool has_fixed_options;
	/* The sites of the aggregates that keep their rows; see row_store.c. */
	struct SpillFile *files;
	struct LabelType *label_type;
} FitSite;

static inline FitSite *
fit_site(FunctionCallInfo fcinfo)
{
	FmgrInfo *function = fcinfo->flinfo;

	if (unlikely(function->fn_extra == NULL))
	{
		FitSite *site = MemoryContextAllocZero(function->fn_mcxt, sizeof(FitSite));

		site->has_fixed_options =
			PG_NARGS() <= OPTIONS_ARGUMENT || is_fixed_argument(fcinfo, OPTIONS_ARGUMENT);
		function->fn_extra = site;
	}
	return function->fn_extra;
}

/* x, which is the argument after the state. It prefetches the next row's. */
static inline Tensor
sample_arg(Context *cx, FunctionCallInfo fcinfo, FitSite *site)
{
	guess_next_row(&site->lookahead, (struct varlena *) PG_GETARG_POINTER(1));
	finish_prefetch(&site->lookahead);
	return tensor_arg(cx, fcinfo, 1);
}
