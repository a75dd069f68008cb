/* What this build and this connection have to say of themselves. */
#include "pg/gpu.h"
#include "pg/rows.h"
#include "pg/settings.h"

#include "core/base/blas.h"

#include "utils/builtins.h"

static void
add_text(ReturnSetInfo *rows, const char *name, const char *value)
{
	rows_add(rows, (Datum[]){CStringGetTextDatum(name), CStringGetTextDatum(value)});
}

static void
add_count(ReturnSetInfo *rows, const char *name, uint64 count)
{
	add_text(rows, name, psprintf(UINT64_FORMAT, count));
}

ENTRY_POINT(tensor_info)
{
	BEGIN_CALL(cx);
	ReturnSetInfo *rows = rows_start(fcinfo);
	const char *levels = kernels_level(0)->level;
	const char *blas = NULL;

	for (int i = 1; kernels_level(i) != NULL; i++)
		levels = psprintf("%s %s", levels, kernels_level(i)->level);
	if (!blas_describe(cx, &blas))
		blas = psprintf("none: %s. %s", cx->error.message, cx->error.detail);
	add_text(rows, "version", TENSOR_VERSION);
	add_text(rows, "simd", backend_host.kernels->level);
	add_text(rows, "simd_levels", levels);
	add_text(rows, "blas", blas);
	add_text(rows, "gpu", gpu_describe());
	return end_call(cx, (Datum) 0);
}

ENTRY_POINT(tensor_stats)
{
	ReturnSetInfo *rows = rows_start(fcinfo);

	add_count(rows, "fused_calls", statistics.fused_calls);
	add_count(rows, "cache_hits", statistics.cache_hits);
	add_count(rows, "gpu_offloads", backend_gpu.offloads);
	add_count(rows, "gpu_bytes_in", backend_gpu.bytes_in);
	add_count(rows, "gpu_bytes_out", backend_gpu.bytes_out);
	add_count(rows, "gpu_fallbacks", backend_gpu.fallbacks);
	add_count(rows, "gpu_bytes_held", gpu_bytes_held(&backend_gpu));
	return (Datum) 0;
}
