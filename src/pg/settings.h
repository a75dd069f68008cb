/* The settings and counters that more than one file reads. */
#pragma once

#include "postgres.h"

typedef struct Statistics
{
	uint64 fused_calls;
	uint64 cache_hits;
} Statistics;

extern Statistics statistics;
extern bool fusion_enabled;
extern int lapack_limit;
/* In kB. */
extern int operand_cache_limit;

void define_settings(void);
