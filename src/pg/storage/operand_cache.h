/* A tensor argument at one call site, detoasted and converted once if it repeats between rows. */
#pragma once

#include "pg/call.h"

#include "core/base/operand.h"

typedef struct OperandCache
{
	MemoryContext memory;
	/* A literal, whose Memo needs no checking. */
	bool constant;
	Memo constant_memo;
	/* Whether a value that is already flat in memory may be worth recognising. */
	bool watch_flat;
	/* Whether the caller can put an expendable value to use. It then gets one on first sight. */
	bool wants_expendable;
	int flat_misses;
	Datum last_flat;
	struct CacheEntries *entries;
	/* Where a value with a one-byte header is aligned. */
	u64 unpacked[17];
} OperandCache;

void operand_cache_install(void);

/* For argument `n` of this call site. The cache must live in `memory`. */
void operand_cache_start(OperandCache *cache, FunctionCallInfo fcinfo, int n, MemoryContext memory);

/* The operand lasts until the next fetch. Write to it or return it only if it is expendable. */
void operand_cache_fetch(Context *cx, OperandCache *cache, Datum datum, Operand *operand);
