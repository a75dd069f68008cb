/*
 * What a call of a model in a query remembers from row to row: the rows of the models that it has
 * named, its last arguments and result, and a memo of earlier ones.
 *
 * In PL/pgSQL a site outlives statements and subtransactions. So what it remembers holds only while
 * the table of models looks the same, which is for one snapshot and one role.
 */
#include "onnx/store/site.h"

#include "onnx/store/cache.h"
#include "onnx/store/parallel.h"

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
	const Host *host;
	Oid function;
	int argument_count;
	Visibility visibility;
	/* Holds the names, the arguments and the result. */
	MemoryContext memory;
	Memo memo;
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
	if (site->memo.memory != NULL)
		memo_clear(&site->memo);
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
	site->host = host_of_call(flinfo);
	if (memcmp(&visibility, &site->visibility, sizeof(visibility)) != 0)
	{
		forget(site);
		site->visibility = visibility;
	}
	return site;
}

Memo *
site_memo(Site *site)
{
	if (site->memo.memory == NULL)
		site->memo.memory =
			AllocSetContextCreate(site->flinfo->fn_mcxt, "ONNX results", ALLOCSET_DEFAULT_SIZES);
	memo_make_room(&site->memo);
	return &site->memo;
}

/* When the list is full, a new name takes the place of the last. */
static StoredModel
find_row(Site *site, Datum name)
{
	for (int i = 0; i < site->name_count; i++)
		if (same_stored_value(site->names[i].name, name))
			return site->names[i].stored;

	NamedModel named = {.stored = store_find(site->flinfo, name, false)};

	named.name = copy_varlena(site->memory, name);
	if (site->name_count == MAX_NAMES)
		pfree(DatumGetPointer(site->names[--site->name_count].name));
	site->names[site->name_count++] = named;
	return named.stored;
}

BoundModel
site_find_or_load(Site *site, Datum name)
{
	StoredModel stored = find_row(site, name);
	Model *model = cache_find(site->host, &stored.digest);

	if (model == NULL)
	{
		stored = store_find(site->flinfo, name, true);
		model = cache_find(site->host, &stored.digest);
	}
	ASSERT(model != NULL);
	return (BoundModel){model, stored.pooling, stored.is_batchable && model->keeps_rows_apart,
						stored.max_tokens};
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
			other->host == site->host &&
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
		site->last_arguments[i] = copy_varlena(site->memory, arguments[i].value);
	site->last_result = copy_varlena(site->memory, result);
}

typedef struct Evaluation
{
	Site *site;
	FunctionCallInfo fcinfo;
	RowFunction *function;
} Evaluation;

static Datum
evaluate(void *argument)
{
	BEGIN_ONNX_CALL(cx);
	const Evaluation *call = argument;
	BoundModel bound = site_find_or_load(call->site, call->fcinfo->args[0].value);
	Datum result = call->function(cx, &bound, call->fcinfo);

	session_release_output();
	return end_call(cx, result);
}

/* The first call of a site may be its only one, so it starts no memo. */
static Datum
first_result(Evaluation *call)
{
	if (!parallel_may_share(call->fcinfo))
		return evaluate(call);

	StoredModel stored = find_row(call->site, call->fcinfo->args[0].value);

	return parallel_share(call->fcinfo, &stored, evaluate, call);
}

static Datum
later_result(Evaluation *call)
{
	Site *site = call->site;
	bool is_second = site->memo.memory == NULL || site->memo.count == 0;
	Memo *memo = site_memo(site);

	if (is_second && !memo->has_given_up)
	{
		NullableDatum first[FUNC_MAX_ARGS];

		for (int i = 0; i < site->argument_count; i++)
			first[i] = (NullableDatum){site->last_arguments[i], false};
		memo_set_result(memo, memo_enter(memo, first, site->argument_count), site->last_result);
	}

	MemoEntry *entry = memo_enter(memo, call->fcinfo->args, site->argument_count);

	if (entry != NULL && entry->result != 0)
		return datumCopy(entry->result, false, -1);

	Datum result = evaluate(call);

	memo_set_result(memo, entry, result);
	return result;
}

Datum
site_call(FunctionCallInfo fcinfo, RowFunction *function)
{
	Evaluation call = {site_of(fcinfo), fcinfo, function};
	Datum result = site_recall(call.site, fcinfo->args);

	if (result != 0)
		return result;
	result = call.site->last_result == 0 ? first_result(&call) : later_result(&call);
	site_remember(call.site, fcinfo->args, result);
	return result;
}
