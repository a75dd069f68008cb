/*
 * A pass: an element-wise expression with every dtype resolved, as a list of steps over numbered
 * slots. The core compiles it; the CPU runs it a block at a time and the GPU an element a thread.
 */
#pragma once

#include "scalar/operations.h"

#define MAX_RANK 16

/* How to visit an array in the order of some output. Strides count elements. */
typedef struct Walk
{
	int rank;
	i32 lengths[MAX_RANK];
	i32 strides[MAX_RANK];
} Walk;

/* The offset of the element at position `index` of the walk. */
SCALAR ptrdiff_t
walk_offset(const Walk *walk, size_t index)
{
	ptrdiff_t offset = 0;
	u32 rest = (u32) index;

	for (int axis = walk->rank - 1; axis >= 0; axis--)
	{
		offset += (ptrdiff_t) (rest % (u32) walk->lengths[axis]) * walk->strides[axis];
		rest /= (u32) walk->lengths[axis];
	}
	return offset;
}

typedef enum LoadKind
{
	LOAD_DIRECT,   /* an array as long as the output */
	LOAD_SINGLE,   /* one element for every position */
	LOAD_BROADCAST /* a shorter array, read along `walk` */
} LoadKind;

typedef struct Load
{
	LoadKind kind;
	DType dtype;
	const void *data;
	size_t count;
	/* If not 0, the same identity always comes with the same data. */
	u64 identity;
	Element single;
	Walk walk;
} Load;

#define STEP_CAST OPERATION_COUNT

typedef struct Step
{
	u8 operation; /* an Operation, or STEP_CAST */
	u8 dtype;	  /* computed in, or cast from */
	u8 result;
	u8 errors; /* the faults that are errors here */
	u16 out;
	u16 in[MAX_ARITY]; /* those past the arity repeat the first */
} Step;

/* Slots number the loads, then the registers, then the output, which only the last step writes. */
typedef struct Pass
{
	size_t count;
	DType dtype;
	int load_count;
	int register_count;
	int step_count;
	Load *loads;
	Step *steps;
} Pass;
