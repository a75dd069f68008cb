/* The models that this connection keeps loaded. */
#pragma once

#include "onnx/store/model.h"

/* NULL if it is not loaded. The pointer lasts until the next call of a function of this file. */
Model *cache_find(const Host *host, const Digest *digest);
/* Replaces any earlier version of that model, and drops the least recently used to make room. */
Model *cache_load(const Host *host, const ModelSource *source);
void cache_forget(const char *name);

typedef struct CacheUsage
{
	int models;
	int models_on_gpu;
	size_t bytes;
} CacheUsage;

CacheUsage cache_usage(void);
