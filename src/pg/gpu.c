/* This backend's GPU, and the settings that govern it. */
#include "pg/gpu.h"

#include "pg/gpu_mark.h"
#include "pg/settings.h"

#include "access/parallel.h"
#include "miscadmin.h"
#include "utils/guc.h"
#include "utils/plancache.h"

#include <limits.h>

typedef enum GpuMode
{
	MODE_OFF,
	MODE_AUTO,
	MODE_FORCE
} GpuMode;

static const struct config_enum_entry modes[] = {{"off", MODE_OFF, false},
												 {"auto", MODE_AUTO, false},
												 {"force", MODE_FORCE, false},
												 {NULL, 0, false}};

static int mode;
static bool in_workers;
static int memory_megabytes;
static char library_path[MAXPGPATH];

/* The core calls this, so ereport() must not serve an interrupt and throw. */
static void
log_fallback(const char *reason)
{
	HOLD_INTERRUPTS();
	ereport(LOG,
			(errmsg("tensor: using the CPU instead of the GPU: %s", reason), errhidestmt(true)));
	RESUME_INTERRUPTS();
}

Gpu backend_gpu = {.library = library_path, .log = log_fallback};

/* Plans have marks only while the GPU is on. */
static void
assign_mode(int value, void *extra)
{
	backend_gpu.forced = value == MODE_FORCE;
	if ((value == MODE_OFF) != (mode == MODE_OFF))
		ResetPlanCache();
}

static void
assign_memory(int megabytes, void *extra)
{
	backend_gpu.budget = (size_t) megabytes << 20;
}

void
gpu_define_settings(void)
{
	join_path_components(library_path, pkglib_path, "tensor_cuda.so");
	DefineCustomEnumVariable("tensor.gpu", "Sets when work is offloaded to a GPU.", NULL, &mode,
							 MODE_OFF, modes, PGC_SUSET, SETTING_FLAGS | GUC_EXPLAIN, NULL,
							 assign_mode, NULL);
	DefineCustomIntVariable("tensor.gpu_device", "Sets the number of the CUDA device to use.", NULL,
							&backend_gpu.device, 0, 0, INT_MAX, PGC_SUSET, SETTING_FLAGS, NULL,
							NULL, NULL);
	DefineCustomIntVariable("tensor.gpu_memory",
							"Sets the device memory that a connection may hold.", NULL,
							&memory_megabytes, 1024, 4, INT_MAX, PGC_SUSET,
							SETTING_FLAGS | GUC_UNIT_MB, NULL, assign_memory, NULL);
	DefineCustomBoolVariable("tensor.gpu_in_workers", "Lets each parallel worker open the GPU.",
							 NULL, &in_workers, false, PGC_SUSET, SETTING_FLAGS, NULL, NULL, NULL);
}

/* Parallel workers stay on the CPU by default: each would need a CUDA context of hundreds of MB. */
bool
gpu_is_on(void)
{
	return mode != MODE_OFF && (in_workers || !IsParallelWorker());
}

const Host *
gpu_host(void)
{
	static Host host;

	host = backend_host;
	host.gpu = gpu_is_on() ? &backend_gpu : NULL;
	return &host;
}

const Host *
host_of_aggregate(FunctionCallInfo fcinfo)
{
	return mode != MODE_OFF && aggregate_has_gpu_mark(AggGetAggref(fcinfo)) ? gpu_host()
																			: &backend_host;
}

const char *
gpu_describe(void)
{
	if (!gpu_is_on())
		return "none: tensor.gpu is off";
	return gpu_ready(&backend_gpu) ? backend_gpu.status : psprintf("none: %s", backend_gpu.status);
}
