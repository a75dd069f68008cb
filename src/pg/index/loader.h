/* Filling a new index with the rows that one process scans, a whole run at a time. */
#pragma once

#include "postgres.h"

#include "access/genam.h"
#include "access/relscan.h"
#include "nodes/execnodes.h"

/* `scan` is a parallel scan's share, or NULL for the whole table. It writes no WAL for the runs. */
IndexBuildResult load_rows(Relation table, Relation index, IndexInfo *info, TableScanDesc scan);
