/* Describing the access method tensor_flat to PostgreSQL. */
#include "pg/index/handler.h"

#include "pg/catalog.h"
#include "pg/index/method.h"
#include "pg/index/pages.h"

#include "access/reloptions.h"
#include "commands/progress.h"
#include "commands/vacuum.h"
#include "optimizer/cost.h"
#include "utils/lsyscache.h"

static void
build_empty(Relation index)
{
	meta_create(index, INIT_FORKNUM);
}

/* The planner asks, but then drops the path, since this method gives neither tuples nor bitmaps. */
static void
estimate_index_path(PlannerInfo *root, IndexPath *path, double loops, Cost *startup, Cost *total,
					Selectivity *selectivity, double *correlation, double *pages)
{
	*startup = *total = disable_cost;
	*selectivity = 1;
	*correlation = 0;
	*pages = path->indexinfo->pages;
}

bool
is_flat_index(const IndexOptInfo *index)
{
	return (void *) index->amcostestimate == (void *) estimate_index_path;
}

static bytea *
refuse_options(Datum options, bool validates)
{
	if (validates && untransformRelOptions(options) != NIL)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("a tensor_flat index has no options")));
	return NULL;
}

static char *
name_phase(int64 phase)
{
	return phase == PROGRESS_CREATEIDX_SUBPHASE_INITIALIZE ? "initializing"
		   : phase == PROGRESS_CODING_ROWS				   ? "coding rows"
		   : phase == PROGRESS_WRITING_WAL				   ? "writing WAL"
														   : NULL;
}

static bool
validate_class(Oid class)
{
	return is_tensor_type(get_opclass_input_type(class));
}

ENTRY_POINT(tensor_flat_handler)
{
	IndexAmRoutine *method = makeNode(IndexAmRoutine);

	method->amstrategies = 3;
	method->amcanorderbyop = true;
	method->amoptionalkey = true;
#if PG_VERSION_NUM >= 170000
	method->amcanbuildparallel = true;
#endif
	method->amparallelvacuumoptions =
		VACUUM_OPTION_PARALLEL_BULKDEL | VACUUM_OPTION_PARALLEL_COND_CLEANUP;
	method->ambuild = flat_build;
	method->ambuildempty = build_empty;
	method->aminsert = flat_insert;
	method->ambulkdelete = flat_bulk_delete;
	method->amvacuumcleanup = flat_vacuum_cleanup;
	method->amcostestimate = estimate_index_path;
	method->amoptions = refuse_options;
	method->ambuildphasename = name_phase;
	method->amvalidate = validate_class;
	PG_RETURN_POINTER(method);
}
