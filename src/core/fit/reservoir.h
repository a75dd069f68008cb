/* Keeps copies of the rows that were offered with the highest priorities. */
#pragma once

#include "core/fit/blocks.h"

typedef struct ReservoirEntry
{
	f64 priority;
	size_t slot;
} ReservoirEntry;

typedef struct Reservoir
{
	const Blocks *blocks;
	size_t capacity;
	size_t count;
	/* By slot. */
	void *rows;
	f64 *weights;
	/* The lowest priority first. */
	ReservoirEntry *heap;
} Reservoir;

bool reservoir_start(const Blocks *blocks, size_t capacity, Reservoir *reservoir);

/* A row with no more priority than this is not kept. */
static inline f64
reservoir_threshold(const Reservoir *reservoir)
{
	return reservoir->count < reservoir->capacity ? 0 : reservoir->heap[0].priority;
}

/* For a priority above the threshold. */
void reservoir_add(Reservoir *reservoir, const void *row, f64 priority, f64 weight);
