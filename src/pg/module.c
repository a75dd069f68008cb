/* Loading the library. */
#include "pg/catalog.h"
#include "pg/gpu.h"
#include "pg/index/paths.h"
#include "pg/planner/costs.h"
#include "pg/planner/hooks.h"
#include "pg/planner/late_rounding.h"
#include "pg/planner/rounding_hooks.h"
#include "pg/settings.h"
#include "pg/storage/operand_cache.h"
#include "pg/storage/partial.h"
#include "pg/storage/toast.h"

#include "utils/guc.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	define_settings();
	gpu_define_settings();
#if PG_VERSION_NUM >= 150000
	MarkGUCPrefixReserved("tensor");
#else
	EmitWarningsOnPlaceholders("tensor");
#endif
	toast_install();
	operand_cache_install();
	partial_install();
	catalog_install();
	costs_install();
	index_paths_install();
	planner_hooks_install();
	rounding_hooks_install();
	late_rounding_install();
}
