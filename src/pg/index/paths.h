/* Offering the planner a search of a tensor_flat index, for a query that is ordered by distance. */
#pragma once

void index_paths_install(void);
