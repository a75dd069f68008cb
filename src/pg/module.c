/* Loading the library. */
#include "pg/planner/fuse_plan.h"
#include "pg/gpu.h"
#include "pg/storage/operand_cache.h"
#include "pg/settings.h"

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
	operand_cache_install();
	fusion_install();
}
