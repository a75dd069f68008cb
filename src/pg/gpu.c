/* This backend's GPU, and the settings that govern it. */
#include "pg/gpu.h"

#include "pg/settings.h"

#include "access/parallel.h"
#include "miscadmin.h"
#include "utils/guc.h"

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

/* Parallel workers stay on the CPU by default: each would need a CUDA context of hundreds of MB. */
static void
choose_host(int new_mode, bool new_in_workers)
{
	backend_gpu.forced = new_mode == MODE_FORCE;
	backend_host.gpu =
		new_mode != MODE_OFF && (new_in_workers || !IsParallelWorker()) ? &backend_gpu : NULL;
}

static void
assign_mode(int value, void *extra)
{
	choose_host(value, in_workers);
}

static void
assign_in_workers(bool value, void *extra)
{
	choose_host(mode, value);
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
							 NULL, &in_workers, false, PGC_SUSET, SETTING_FLAGS, NULL,
							 assign_in_workers, NULL);
}

const char *
gpu_describe(void)
{
	if (backend_host.gpu == NULL)
		return "none: tensor.gpu is off";
	return gpu_ready(&backend_gpu) ? backend_gpu.status : psprintf("none: %s", backend_gpu.status);
}
