/*
 * Results that the processes of a parallel query compute once between them.
 *
 * An InitPlan would do that too, but Gather evaluates it before any row asks for it, and so could
 * raise an error that the statement would not. Here the first process that needs a result computes
 * it, and the others wait. They load no model.
 *
 * While a parallel query runs, its leader keeps a segment of shared memory. Workers learn its
 * handle from a hidden setting, which they inherit. A result is found by a digest of all that it
 * depends on, and each process has checked its own right to run the model.
 */
#include "onnx/store/parallel.h"

#include "access/parallel.h"
#include "access/xact.h"
#include "common/cryptohash.h"
#include "executor/executor.h"
#include "miscadmin.h"
#include "optimizer/optimizer.h"
#include "storage/condition_variable.h"
#include "storage/lwlock.h"
#include "storage/spin.h"
#include "utils/datum.h"
#include "utils/dsa.h"
#include "utils/guc.h"
#include "utils/memutils.h"
#include "utils/resowner.h"
#include "utils/wait_event.h"

#define SETTING "tensor_onnx.parallel_segment"
#define MOST_RESULTS 64
/* The area adds segments of its own when this is full. */
#define FIRST_AREA_BYTES 32768

typedef struct SharedResult
{
	Digest key;
	bool is_pending;
	/* Invalid if the process that took it on has failed. */
	dsa_pointer value;
} SharedResult;

/* The area for the values follows it. */
typedef struct SharedResults
{
	slock_t mutex;
	ConditionVariable has_changed;
	int count;
	SharedResult results[MOST_RESULTS];
} SharedResults;

static ExecutorRun_hook_type next_executor_run;
/* A dsm_handle, or 0. */
static int segment_handle;
/* Set in the leader while the query runs, and in a worker from its first need. */
static SharedResults *shared;
static dsa_area *area;
/* In the leader. Under any other, a segment that the area adds would be detached too soon. */
static ResourceOwner area_owner;

static void *
area_place(void)
{
	return (char *) shared + MAXALIGN(sizeof(SharedResults));
}

/* NULL if the server has no segment to spare. */
static dsm_segment *
create_segment(void)
{
	dsm_segment *segment = dsm_create(MAXALIGN(sizeof(SharedResults)) + FIRST_AREA_BYTES,
									  DSM_CREATE_NULL_IF_MAXSEGMENTS);

	if (segment == NULL)
		return NULL;
	shared = dsm_segment_address(segment);
	area_owner = CurrentResourceOwner;
	shared->count = 0;
	SpinLockInit(&shared->mutex);
	ConditionVariableInit(&shared->has_changed);
	area =
		dsa_create_in_place(area_place(), FIRST_AREA_BYTES, LWTRANCHE_PARALLEL_QUERY_DSA, segment);
	set_config_option(SETTING, psprintf("%d", (int) dsm_segment_handle(segment)), PGC_SUSET,
					  PGC_S_SESSION, GUC_ACTION_SAVE, true, 0, false);
	return segment;
}

/* A worker runs one query, and keeps the segment until it exits. */
static void
attach_segment(void)
{
	MemoryContext before = MemoryContextSwitchTo(TopMemoryContext);
	dsm_segment *segment = dsm_attach((dsm_handle) segment_handle);

	segment_handle = 0;
	if (segment != NULL)
	{
		dsm_pin_mapping(segment);
		shared = dsm_segment_address(segment);
		area = dsa_attach_in_place(area_place(), segment);
		dsa_pin_mapping(area);
	}
	MemoryContextSwitchTo(before);
}

#if PG_VERSION_NUM >= 180000
#define BEFORE_18(argument)
#else
#define BEFORE_18(argument) , argument
#endif

static void
run_with_segment(QueryDesc *query, ScanDirection direction, uint64 count BEFORE_18(bool once))
{
	/* A plan without dependencies calls no function of an extension. */
	if (!query->plannedstmt->parallelModeNeeded || query->plannedstmt->invalItems == NIL ||
		count != 0 || shared != NULL || IsInParallelMode())
	{
		next_executor_run(query, direction, count BEFORE_18(once));
		return;
	}

	/* After an error, the abort restores the setting and detaches the segment. */
	int level = NewGUCNestLevel();

	PG_TRY();
	{
		dsm_segment *segment = create_segment();

		next_executor_run(query, direction, count BEFORE_18(once));
		if (segment != NULL)
		{
			dsa_detach(area);
			dsm_detach(segment);
		}
	}
	PG_CATCH();
	{
		shared = NULL;
		area = NULL;
		PG_RE_THROW();
	}
	PG_END_TRY();
	shared = NULL;
	area = NULL;
	AtEOXact_GUC(true, level);
}

/* Only the leader sets it, since any other segment would be misread. */
static bool
check_handle(int *value, void **extra, GucSource source)
{
	return *value == 0 || InitializingParallelWorker || shared != NULL;
}

void
parallel_install(void)
{
	DefineCustomIntVariable(SETTING, "Tells parallel workers where to share results.", NULL,
							&segment_handle, 0, PG_INT32_MIN, PG_INT32_MAX, PGC_SUSET,
							GUC_NO_SHOW_ALL | GUC_NOT_IN_SAMPLE | GUC_DISALLOW_IN_FILE,
							check_handle, NULL, NULL);
	next_executor_run = ExecutorRun_hook != NULL ? ExecutorRun_hook : standard_ExecutorRun;
	ExecutorRun_hook = run_with_segment;
}

bool
parallel_may_share(FunctionCallInfo fcinfo)
{
	TRY(IsParallelWorker() ? area != NULL || segment_handle != 0
						   : area != NULL && CurrentResourceOwner == area_owner);
	TRY(fcinfo->flinfo->fn_expr != NULL && !contain_var_clause(fcinfo->flinfo->fn_expr));
	if (area == NULL)
		attach_segment();
	return area != NULL;
}

static Digest
key_of(FunctionCallInfo fcinfo, const StoredModel *model)
{
	const int64 facts[] = {fcinfo->flinfo->fn_oid, model->pooling, model->max_tokens,
						   call_has_gpu_mark(fcinfo->flinfo->fn_expr)};
	pg_cryptohash_ctx *hash = pg_cryptohash_create(PG_SHA256);
	bool is_good = pg_cryptohash_init(hash) == 0 &&
				   pg_cryptohash_update(hash, model->digest.bytes, sizeof(Digest)) == 0 &&
				   pg_cryptohash_update(hash, (const uint8 *) facts, sizeof(facts)) == 0;
	Digest key;

	/* Each value starts with its size. */
	for (int i = 1; is_good && i < fcinfo->nargs; i++)
	{
		const struct varlena *value = PG_DETOAST_DATUM(PG_GETARG_DATUM(i));

		is_good = pg_cryptohash_update(hash, (const uint8 *) value, VARSIZE(value)) == 0;
	}
	if (!is_good || pg_cryptohash_final(hash, key.bytes, sizeof(key.bytes)) != 0)
		elog(ERROR, "could not compute a digest");
	pg_cryptohash_free(hash);
	return key;
}

/*
 * NULL if there is no room. Keys never change once they are counted, so the search needs no lock.
 */
static SharedResult *
find_or_claim(const Digest *key, bool *is_claimed)
{
	for (int i = 0; i < MOST_RESULTS; i++)
	{
		SharedResult *result = &shared->results[i];

		SpinLockAcquire(&shared->mutex);
		*is_claimed = i == shared->count;
		if (*is_claimed)
			shared->results[shared->count++] = (SharedResult){*key, true, InvalidDsaPointer};
		SpinLockRelease(&shared->mutex);
		if (memcmp(&result->key, key, sizeof(Digest)) == 0)
			return result;
	}
	return NULL;
}

static dsa_pointer
await(const SharedResult *result)
{
	for (;;)
	{
		SpinLockAcquire(&shared->mutex);

		SharedResult seen = *result;

		SpinLockRelease(&shared->mutex);
		if (!seen.is_pending)
		{
			ConditionVariableCancelSleep();
			return seen.value;
		}
		ConditionVariableSleep(&shared->has_changed, PG_WAIT_EXTENSION);
	}
}

static void
settle(SharedResult *result, dsa_pointer value)
{
	SpinLockAcquire(&shared->mutex);
	result->value = value;
	result->is_pending = false;
	SpinLockRelease(&shared->mutex);
	ConditionVariableBroadcast(&shared->has_changed);
}

static pg_noinline Datum
compute_for_all(SharedResult *result, SharedWork *work, void *argument)
{
	volatile Datum value = 0;

	PG_TRY();
	{
		value = work(argument);

		size_t size = VARSIZE_ANY(DatumGetPointer(value));
		dsa_pointer copy = dsa_allocate(area, size);

		memcpy(dsa_get_address(area, copy), DatumGetPointer(value), size);
		settle(result, copy);
	}
	PG_CATCH();
	{
		settle(result, InvalidDsaPointer);
		PG_RE_THROW();
	}
	PG_END_TRY();
	return value;
}

Datum
parallel_share(FunctionCallInfo fcinfo, const StoredModel *model, SharedWork *work, void *argument)
{
	Digest key = key_of(fcinfo, model);
	bool is_claimed = false;
	SharedResult *result = find_or_claim(&key, &is_claimed);

	if (is_claimed)
		return compute_for_all(result, work, argument);

	dsa_pointer value = result != NULL ? await(result) : InvalidDsaPointer;

	return DsaPointerIsValid(value)
			   ? datumCopy(PointerGetDatum(dsa_get_address(area, value)), false, -1)
			   : work(argument);
}
