/* The settings and counters that more than one file reads. */
#pragma once

#include "postgres.h"

#include "utils/guc.h"

/*
 * The flags that each of our settings needs. Defining a setting applies the value that it was given
 * before the library was loaded. That can happen in a parallel scan, where PostgreSQL otherwise
 * refuses any change. It still checks the privileges of whoever gave the value. Old minor releases
 * lack the flag.
 */
#ifdef GUC_ALLOW_IN_PARALLEL
#define SETTING_FLAGS GUC_ALLOW_IN_PARALLEL
#else
#define SETTING_FLAGS 0
#endif

#define DEFAULT_LAPACK_LIMIT 2048

typedef struct Statistics
{
	uint64 fused_calls;
	uint64 batched_rows;
	uint64 cache_hits;
} Statistics;

extern Statistics statistics;
extern bool fusion_enabled;
extern bool batching_enabled;
/* In kB. */
extern int operand_cache_limit;

void define_settings(void);
