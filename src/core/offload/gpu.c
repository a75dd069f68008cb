/* A connection's GPU: loading the library, and what its failures mean. */
#include "core/offload/gpu.h"

#include "core/base/convert.h"
#include "core/base/signals.h"
#include "core/base/walk.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static void
set_status(Gpu *gpu, const char *status)
{
	(void) snprintf(gpu->status, sizeof(gpu->status), "%s", status);
}

static bool
load_table(Gpu *gpu)
{
	if (access(gpu->library, F_OK) != 0)
	{
		set_status(gpu, "the extension was built without CUDA");
		return false;
	}

	void *library = dlopen(gpu->library, RTLD_NOW | RTLD_LOCAL);
	const GpuTable *table = library != NULL ? dlsym(library, GPU_TABLE_SYMBOL) : NULL;

	if (table == NULL || table->version != GPU_TABLE_VERSION)
		set_status(gpu, table == NULL ? dlerror() : "the GPU library is from another build");
	else
		gpu->table = table;
	return gpu->table != NULL;
}

void
gpu_close(Gpu *gpu)
{
	if (gpu->usable)
		gpu->table->close();
	gpu->tried = gpu->usable = gpu->logged = false;
}

bool
gpu_ready(Gpu *gpu)
{
	if (gpu->tried && gpu->open_device == gpu->device)
		return gpu->usable;

	sigset_t signals = signals_block();
	GpuCall call = {0};

	gpu_close(gpu);
	gpu->tried = true;
	gpu->open_device = gpu->device;
	if (gpu->table != NULL || load_table(gpu))
	{
		gpu->usable = gpu->table->open(&call, gpu->device) == GPU_DONE;
		set_status(gpu, call.message);
	}
	signals_restore(&signals);
	return gpu->usable;
}

size_t
gpu_bytes_held(const Gpu *gpu)
{
	return gpu->usable ? gpu->table->bytes_held() : 0;
}

/* CUDA may start a thread in any call, so signals are let in only here. */
static bool
proceed(GpuCall *call)
{
	GpuSession *session = (GpuSession *) call;

	signals_restore(&session->signals);
	signals_block();
	return context_continue(session->cx);
}

static bool
convert(GpuCall *call, void *out, DType to, const void *in, DType from, size_t count)
{
	return convert_elements(((GpuSession *) call)->cx, out, to, in, from, count, CAST_EXPLICIT);
}

static void
read_load(GpuCall *call, const Load *load, size_t start, size_t count, void *out)
{
	size_t size = dtype_size(load->dtype);

	if (load->kind == LOAD_DIRECT)
		memcpy(out, (const char *) load->data + start * size, count * size);
	else
		walk_read(((GpuSession *) call)->cx->host->kernels, &load->walk, load->data, size, start,
				  count, out);
}

bool
gpu_begin(Context *cx, GpuSession *session)
{
	Gpu *gpu = cx->host->gpu;
	bool usable = gpu_ready(gpu);

	session->call = (GpuCall){
		.budget = gpu->budget, .proceed = proceed, .convert = convert, .read_load = read_load};
	session->cx = cx;
	session->signals = signals_block();
	return usable;
}

bool
gpu_end(GpuSession *session, GpuOutcome outcome, bool *done)
{
	Context *cx = session->cx;
	Gpu *gpu = cx->host->gpu;

	signals_restore(&session->signals);
	gpu->bytes_in += session->call.bytes_in;
	gpu->bytes_out += session->call.bytes_out;
	*done = outcome == GPU_DONE;
	if (outcome == GPU_DONE || outcome == GPU_FAULT)
	{
		gpu->offloads++;
		return true;
	}
	if (outcome == GPU_STOPPED || outcome == GPU_TOO_LARGE)
		return outcome == GPU_TOO_LARGE;
	if (outcome == GPU_LOST && gpu->usable)
	{
		gpu->usable = false;
		(void) snprintf(gpu->status, sizeof(gpu->status), "the device was lost: %.200s",
						session->call.message);
	}

	const char *reason = gpu->usable ? session->call.message : gpu->status;

	if (gpu->forced)
	{
		error_set(cx, outcome == GPU_NO_MEMORY ? STATUS_MEMORY : STATUS_UNAVAILABLE,
				  "could not run on the GPU: %s", reason);
		return FAIL_HINT(cx, "Set tensor.gpu to auto to fall back to the CPU.");
	}
	gpu->fallbacks++;
	if (!gpu->logged)
		gpu->log(reason);
	gpu->logged = true;
	return true;
}
