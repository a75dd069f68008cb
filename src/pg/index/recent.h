/* Where this connection last found an index's pages in shared buffers. */
#pragma once

#include "postgres.h"

#include "storage/bufmgr.h"
#include "utils/rel.h"

/* Call this before each search that will read the index's first `blocks` with `recent_read`. */
void recent_start_search(Relation index, BlockNumber blocks);

/* Does what ReadBuffer does. */
Buffer recent_read(Relation index, BlockNumber block);
