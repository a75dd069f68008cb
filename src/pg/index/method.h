/* The functions of the access method tensor_flat. Searching it is the job of a custom scan. */
#pragma once

#include "postgres.h"

#include "access/amapi.h"

/* For pg_stat_progress_create_index. */
#define PROGRESS_CODING_ROWS 2
#define PROGRESS_WRITING_WAL 3

IndexBuildResult *flat_build(Relation table, Relation index, struct IndexInfo *info);
bool flat_insert(Relation index, Datum *values, bool *nulls, ItemPointer row, Relation table,
				 IndexUniqueCheck unique, bool is_unchanged, struct IndexInfo *info);
IndexBulkDeleteResult *flat_bulk_delete(IndexVacuumInfo *info, IndexBulkDeleteResult *result,
										IndexBulkDeleteCallback is_dead, void *argument);
IndexBulkDeleteResult *flat_vacuum_cleanup(IndexVacuumInfo *info, IndexBulkDeleteResult *result);
