/* Loading the library. */
#include "onnx/store/parallel.h"

#include "utils/guc.h"

PG_MODULE_MAGIC;

extern PGDLLEXPORT void _PG_init(void);

void
_PG_init(void)
{
	base_start();
	parallel_install();
#if PG_VERSION_NUM >= 150000
	MarkGUCPrefixReserved("tensor_onnx");
#else
	EmitWarningsOnPlaceholders("tensor_onnx");
#endif
}
