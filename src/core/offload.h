/* Running whole passes and products on the GPU or the CPU, whichever the settings choose. */
#pragma once

#include "core/tiles.h"

static inline bool
run_pass(Context *cx, Runner *runner, void *out)
{
	return runner_run(cx, runner, 0, runner->pass.count, out);
}

static inline bool
run_product(const ProductJob *job)
{
	return tiles_multiply(job);
}
