/*
 * The models that this connection keeps loaded.
 *
 * They are found by the digest of their contents, so nothing here needs to follow transactions. A
 * model may be here twice, since calls without the planner's mark need its session on the CPU.
 */
#include "onnx/store/cache.h"

#include "onnx/runtime/cuda.h"

#include "core/offload/gpu.h"

#include "access/detoast.h"
#include "utils/memutils.h"

#include <malloc.h>

/* The settings that a session keeps from the time when it was made. */
typedef struct SessionSettings
{
	int model_memory;
	int run_memory;
	/* -1 for the CPU. */
	int gpu_device;
	int gpu_is_forced;
	size_t gpu_memory;
} SessionSettings;

/* The most recently used comes first. */
static dlist_head models = DLIST_STATIC_INIT(models);

static void
drop(Model *model)
{
	dlist_delete(&model->link);
	MemoryContextDelete(model->memory);
	malloc_trim(0);
}

CacheUsage
cache_usage(void)
{
	CacheUsage usage = {0};
	dlist_iter iterator;

	dlist_foreach(iterator, &models)
	{
		const Model *model = dlist_container(Model, link, iterator.cur);

		usage.models++;
		usage.models_on_gpu += model->session.is_on_gpu;
		usage.bytes += model->bytes;
	}
	return usage;
}

static void
make_room(size_t bytes)
{
	while (!dlist_is_empty(&models) && cache_usage().bytes + bytes > (size_t) model_memory * 1024)
		drop(dlist_container(Model, link, dlist_tail_node(&models)));
}

static void
follow_settings(void)
{
	static SessionSettings present;
	const Gpu *gpu = gpu_host()->gpu;
	SessionSettings wanted = {model_memory, run_memory, gpu != NULL ? gpu->device : -1,
							  gpu != NULL && gpu->forced, gpu != NULL ? gpu->budget : 0};

	if (likely(memcmp(&wanted, &present, sizeof(wanted)) == 0))
		return;
	while (!dlist_is_empty(&models))
		drop(dlist_container(Model, link, dlist_head_node(&models)));
	present = wanted;
}

static bool
has_digest(const Model *model, const Digest *digest)
{
	return memcmp(model->digest.bytes, digest->bytes, sizeof(digest->bytes)) == 0;
}

Model *
cache_find(const Host *host, const Digest *digest)
{
	dlist_iter iterator;

	follow_settings();
	dlist_foreach(iterator, &models)
	{
		Model *model = dlist_container(Model, link, iterator.cur);

		if (has_digest(model, digest) && model->is_for_gpu == cuda_is_wanted(host))
		{
			dlist_move_head(&models, &model->link);
			return model;
		}
	}
	return NULL;
}

/* `kept` may be NULL. */
static void
drop_versions(const char *name, const Digest *kept)
{
	dlist_mutable_iter iterator;

	dlist_foreach_modify(iterator, &models)
	{
		Model *model = dlist_container(Model, link, iterator.cur);

		if (strcmp(model->name, name) == 0 && (kept == NULL || !has_digest(model, kept)))
			drop(model);
	}
}

void
cache_forget(const char *name)
{
	drop_versions(name, NULL);
}

Model *
cache_load(const Host *host, const ModelSource *source)
{
	follow_settings();
	drop_versions(source->name, source->digest);
	make_room(toast_raw_datum_size(source->file));

	Model *model = model_load(host, source);

	make_room(model->bytes);
	MemoryContextSetParent(model->memory, TopMemoryContext);
	dlist_push_head(&models, &model->link);
	/* Loading frees about as much as it keeps, in blocks that would stay with the process. */
	malloc_trim(0);
	return model;
}
