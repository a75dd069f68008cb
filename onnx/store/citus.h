/* The table of models on a Citus cluster, where it is a reference table. */
#pragma once

#include "onnx/base.h"

bool citus_is_installed(void);

/*
 * The relation that holds a table's rows on this server: the table itself, or its shard if Citus
 * manages it. InvalidOid if only other servers have the shard.
 */
Oid citus_rows_of(Oid table);

/* Makes the changes that this transaction goes on to make to the table reach every worker. */
void citus_prepare_change(Oid table);
