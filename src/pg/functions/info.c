/* tensor_info() and tensor_stats(): reports on this build and this connection. */
#include "pg/gpu.h"
#include "pg/rows.h"
#include "pg/settings.h"

#include "core/base/blas.h"

#include "utils/builtins.h"

#define MAX_REPORT_ROWS 16

typedef struct Report
{
	Datum rows[MAX_REPORT_ROWS][2];
	int count;
	int next_row;
} Report;

static void
add_text(Report *report, const char *name, const char *value)
{
	ASSERT(report->count < MAX_REPORT_ROWS);
	report->rows[report->count][0] = CStringGetTextDatum(name);
	report->rows[report->count++][1] = CStringGetTextDatum(value);
}

static void
add_count(Report *report, const char *name, uint64 count)
{
	add_text(report, name, psprintf(UINT64_FORMAT, count));
}

static bool
report_next(Context *cx, void *argument, Datum *columns)
{
	Report *report = argument;

	if (report->next_row == report->count)
		return false;
	memcpy(columns, report->rows[report->next_row++], sizeof(report->rows[0]));
	return true;
}

static void *
info_start(Context *cx, FunctionCallInfo fcinfo)
{
	Report *report = palloc0(sizeof(Report));
	const char *levels = kernels_level(0)->level;
	const char *blas = NULL;

	for (int i = 1; kernels_level(i) != NULL; i++)
		levels = psprintf("%s %s", levels, kernels_level(i)->level);
	if (!blas_describe(cx, &blas))
		blas = psprintf("none: %s. %s", cx->error.message, cx->error.detail);
	add_text(report, "version", TENSOR_VERSION);
	add_text(report, "simd", backend_host.kernels->level);
	add_text(report, "simd_levels", levels);
	add_text(report, "blas", blas);
	add_text(report, "gpu", gpu_describe());
	return report;
}

ENTRY_POINT(tensor_info)
{
	return return_rows(fcinfo, (RowSource){info_start, report_next});
}

static void *
stats_start(Context *cx, FunctionCallInfo fcinfo)
{
	Report *report = palloc0(sizeof(Report));

	add_count(report, "fused_calls", statistics.fused_calls);
	add_count(report, "cache_hits", statistics.cache_hits);
	add_count(report, "gpu_offloads", backend_gpu.offloads);
	add_count(report, "gpu_bytes_in", backend_gpu.bytes_in);
	add_count(report, "gpu_bytes_out", backend_gpu.bytes_out);
	add_count(report, "gpu_fallbacks", backend_gpu.fallbacks);
	add_count(report, "gpu_bytes_held", gpu_bytes_held(&backend_gpu));
	add_count(report, "batched_rows", statistics.batched_rows);
	return report;
}

ENTRY_POINT(tensor_stats)
{
	return return_rows(fcinfo, (RowSource){stats_start, report_next});
}
