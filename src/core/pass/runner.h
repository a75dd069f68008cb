/* A compiled pass, with what the CPU needs to run it a block at a time. */
#pragma once

#include "core/base/operand.h"
#include "scalar/pass.h"

/* Where a load's data comes from, and what its buffer holds now. */
typedef struct Source
{
	/* NULL for a constant. */
	const Operand *operand;
	/* A single element is converted to this dtype in this way, then to the load's. */
	DType via;
	CastMode mode;

	void *buffer;
	/* For a single element, the bits that the buffer was filled from. */
	bool filled;
	Element filled_from;
	/* A broadcast repeats after `period` elements. The buffer holds `held` from `phase` on. */
	size_t period;
	size_t phase;
	size_t held;
} Source;

/* One allocation holds a Runner and all that it points to. */
typedef struct Runner
{
	Pass pass;
	Source *sources;
	Kernel *kernels;
	void **slots;
	size_t block;
} Runner;

/* Copies the pass and the sources. */
bool runner_create(Context *cx, void *pool, const Pass *pass, const Source *sources,
				   Runner **runner);

/* Reads the operands' present values into the loads. */
bool runner_bind(Context *cx, Runner *runner);
/* Computes elements [start, start + count) of the result into `out`. */
bool runner_run(Context *cx, Runner *runner, size_t start, size_t count, void *out);
