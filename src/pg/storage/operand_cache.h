/* Tensor arguments that repeat from call to call, kept detoasted and converted. */
#pragma once

#include "pg/storage/lookahead.h"

#include "core/base/operand.h"

#include "nodes/nodes.h"

/* Enough for a join that takes turns among several sets of weights. */
#define RECENT_VALUES 16

/* An operand's conversions, and the bytes that count against tensor.operand_cache for it. */
typedef struct CacheAccount
{
	CachedOperand cached;
	size_t bytes;
} CacheAccount;

/* One tensor argument at one call site. */
typedef struct OperandSource
{
	/* A literal is the same on every call, and needs no entry in the cache. */
	bool is_literal;
	CacheAccount literal;
	/* The entry that the last fetch used. It stays in the cache at least until the next. */
	struct CacheEntry *pinned;
	/* The hashes of the last values that were not in the cache. */
	uint32 recent[RECENT_VALUES];
	uint64 misses;
	/* Whether a value that is already flat in memory may be worth recognising. */
	bool watches_flat;
	int flat_misses;
	Datum last_flat;
	Lookahead lookahead;
	MemoryContextCallback on_reset;
	/* Where a value with a one-byte header is aligned. */
	u64 unpacked[17];
} OperandSource;

void operand_cache_install(void);

/* A TOAST pointer means the same value for as long as this stays the same. */
uint64 toast_pointer_epoch(void);

/* `argument` is the expression that gives the values, or NULL. The source must live in `memory`. */
void operand_source_start(OperandSource *source, const Node *argument, MemoryContext memory);

/* The operand lasts until the next fetch. Only one with `may_overwrite` is the caller's own. */
void operand_fetch(Context *cx, OperandSource *source, Datum datum, Operand *operand);
