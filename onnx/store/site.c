/*
 * What a call of a model in a query remembers from row to row: the rows of the models that it has
 * named, and its last arguments and result.
 *
 * In PL/pgSQL a site outlives statements and subtransactions. So what it remembers holds only while
 * the table of models looks the same, which is for one snapshot and one role.
 */
#include "onnx/store/site.h"

#include "onnx/store/cache.h"

#include "access/xact.h"
#include "miscadmin.h"
#include "utils/datum.h"
#include "utils/memutils.h"
#include "utils/snapmgr.h"

#define MAX_NAMES 64

/*
 * Of two snapshots with one xmax, the later has seen another transaction end only if it lists fewer
 * running ones. The counts are thus enough to tell them apart.
 */
typedef struct Visibility
{
	uint32 epoch;
	Oid user;
	TransactionId xmin;
	TransactionId xmax;
	uint32 running;
	int32 running_subtransactions;
	CommandId command;
} Visibility;

typedef struct NamedModel
{
	Datum name;
	StoredModel stored;
} NamedModel;

struct Site
{
	dlist_node link;
	MemoryContextCallback on_free;
	const FmgrInfo *flinfo;
	Oid function;
	int argument_count;
	Visibility visibility;
	/* Holds the names, the arguments and the result. */
	MemoryContext memory;
	int name_count;
	NamedModel names[MAX_NAMES];
	/* 0 if there is none, and then the arguments are not set. */
	Datum last_result;
	Datum last_arguments[FLEXIBLE_ARRAY_MEMBER];
};

static dlist_head sites = DLIST_STATIC_INIT(sites);
/* Advances when a transaction ends or a subtransaction aborts, which a snapshot does not show. */
static uint32 epoch;

static void
note_transaction(XactEvent event, void *argument)
{
	epoch++;
	session_release_output();
}

static void
note_subtransaction(SubXactEvent event, SubTransactionId own, SubTransactionId parent,
					void *argument)
{
	epoch += event == SUBXACT_EVENT_ABORT_SUB;
}

static Visibility
present_visibility(void)
{
	static bool is_following;

	if (!is_following)
	{
		RegisterXactCallback(note_transaction, NULL);
		RegisterSubXactCallback(note_subtransaction, NULL);
		is_following = true;
	}
	if (!ActiveSnapshotSet())
		elog(ERROR, "cannot look up a model without a snapshot");

	Snapshot snapshot = GetActiveSnapshot();

	return (Visibility){epoch,			GetUserId(),	   snapshot->xmin,	snapshot->xmax,
						snapshot->xcnt, snapshot->subxcnt, snapshot->curcid};
}

static void
forget(Site *site)
{
	site->name_count = 0;
	site->last_result = 0;
	MemoryContextReset(site->memory);
}

static void
unlink_site(void *site)
{
	dlist_delete(&((Site *) site)->link);
}

Site *
site_of(FunctionCallInfo fcinfo)
{
	FmgrInfo *flinfo = fcinfo->flinfo;
	Site *site = flinfo->fn_extra;
	Visibility visibility = present_visibility();

	if (site == NULL)
	{
		site = MemoryContextAllocZero(flinfo->fn_mcxt,
									  sizeof(Site) + sizeof(Datum) * (size_t) fcinfo->nargs);
		site->argument_count = fcinfo->nargs;
		site->memory = AllocSetContextCreate(flinfo->fn_mcxt, "ONNX call", ALLOCSET_DEFAULT_SIZES);
		site->function = flinfo->fn_oid;
		site->on_free = (MemoryContextCallback){.func = unlink_site, .arg = site};
		MemoryContextRegisterResetCallback(flinfo->fn_mcxt, &site->on_free);
		dlist_push_head(&sites, &site->link);
		flinfo->fn_extra = site;
	}
	site->flinfo = flinfo;
	if (memcmp(&visibility, &site->visibility, sizeof(visibility)) != 0)
	{
		forget(site);
		site->visibility = visibility;
	}
	return site;
}

static Datum
copy_into(MemoryContext memory, Datum value)
{
	MemoryContext before = MemoryContextSwitchTo(memory);
	Datum copy = datumCopy(value, false, -1);

	MemoryContextSwitchTo(before);
	return copy;
}

static bool
find_row(Site *site, Datum name, bool must_load, StoredModel *stored)
{
	for (int i = 0; i < site->name_count; i++)
		if (same_stored_value(site->names[i].name, name))
		{
			*stored = site->names[i].stored;
			return true;
		}
	TRY(store_find(site->flinfo, name, must_load, stored));
	if (site->name_count == MAX_NAMES)
		forget(site);

	Datum copy = copy_into(site->memory, name);

	site->names[site->name_count++] = (NamedModel){copy, *stored};
	return true;
}

static bool
bind_model(const StoredModel *stored, BoundModel *bound)
{
	Model *model = cache_find(&stored->digest);

	TRY(model != NULL);
	*bound = (BoundModel){model, stored->pooling, stored->is_batchable && !model->mixes_rows,
						  stored->max_tokens};
	return true;
}

bool
site_find_loaded(Site *site, Datum name, BoundModel *bound)
{
	StoredModel stored;

	return find_row(site, name, false, &stored) && bind_model(&stored, bound);
}

/* A model whose row is remembered may have been dropped from the cache since. */
static BoundModel
find_or_load(Site *site, Datum name)
{
	StoredModel stored;
	BoundModel bound;

	if (find_row(site, name, true, &stored) && bind_model(&stored, &bound))
		return bound;
	if (store_find(site->flinfo, name, true, &stored) && bind_model(&stored, &bound))
		return bound;
	report_unknown_model(name);
}

static bool
has_last_arguments(const Site *site, const NullableDatum *arguments)
{
	TRY(site->last_result != 0);
	for (int i = site->argument_count - 1; i >= 0; i--)
		TRY(same_stored_value(site->last_arguments[i], arguments[i].value));
	return true;
}

/*
 * One call in a query can have several sites: one for each partition, and one for batches. So a
 * site that has no result yet asks the others.
 */
Datum
site_recall(Site *site, const NullableDatum *arguments)
{
	dlist_iter iterator;

	if (site->last_result != 0)
		return has_last_arguments(site, arguments) ? datumCopy(site->last_result, false, -1) : 0;
	dlist_foreach(iterator, &sites)
	{
		const Site *other = dlist_container(Site, link, iterator.cur);

		if (other->function == site->function && other->argument_count == site->argument_count &&
			memcmp(&other->visibility, &site->visibility, sizeof(Visibility)) == 0 &&
			has_last_arguments(other, arguments))
		{
			site_remember(site, arguments, other->last_result);
			return datumCopy(site->last_result, false, -1);
		}
	}
	return 0;
}

void
site_remember(Site *site, const NullableDatum *arguments, Datum result)
{
	if (site->last_result != 0)
	{
		pfree(DatumGetPointer(site->last_result));
		site->last_result = 0;
		for (int i = 0; i < site->argument_count; i++)
			pfree(DatumGetPointer(site->last_arguments[i]));
	}
	for (int i = 0; i < site->argument_count; i++)
		site->last_arguments[i] = copy_into(site->memory, arguments[i].value);
	site->last_result = copy_into(site->memory, result);
}

Datum
site_call(FunctionCallInfo fcinfo, RowFunction *function)
{
	BEGIN_ONNX_CALL(cx);
	Site *site = site_of(fcinfo);
	Datum result = site_recall(site, fcinfo->args);

	if (result != 0)
		return result;

	BoundModel bound = find_or_load(site, PG_GETARG_DATUM(0));

	result = function(cx, &bound, fcinfo);
	session_release_output();
	site_remember(site, fcinfo->args, result);
	return end_call(cx, result);
}
