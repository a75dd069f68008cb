/* Running whole passes and products on the GPU or the CPU, whichever the settings choose. */
#pragma once

#include "core/offload/chain.h"

bool offload_pass(Context *cx, Runner *runner, void *out);
bool offload_product(const ProductJob *job);
/*
 * Runs what was recorded. Only the steps that are outputs are sure to have their values afterwards.
 */
bool offload_chain(Context *cx, const Chain *chain, size_t rows);

static inline bool
run_pass(Context *cx, Runner *runner, void *out)
{
	return cx->host->gpu == NULL ? runner_run(cx, runner, 0, runner->pass.count, out)
								 : offload_pass(cx, runner, out);
}

/* If `done` comes back false, the caller reduces the pass itself. */
bool offload_reduction(Context *cx, const Pass *pass, const GpuReduction *how, f64 *out,
					   bool *done);
