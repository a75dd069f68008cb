/*
 * Several steps of a batch as one piece of work for the GPU.
 *
 * While a Chain is recording, products and passes are noted instead of run. Their results have
 * memory, but no values until chain_run().
 */
#pragma once

#include "core/offload/product_job.h"
#include "scalar/gpu_table.h"

#define MAX_CHAIN_STEPS 16

/* A product with its epilogue, or else a pass alone. */
typedef struct ChainStep
{
	bool has_product;
	ProductJob job;
	Tensor product_result;
	Runner *pass;
	void *out;
	/* Whether something after the chain reads the result. */
	bool is_output;
} ChainStep;

typedef struct Chain
{
	int step_count;
	ChainStep steps[MAX_CHAIN_STEPS];
} Chain;

static inline void
chain_record_product(Chain *chain, const ProductJob *job)
{
	ASSERT(chain->step_count < MAX_CHAIN_STEPS);

	ChainStep *step = &chain->steps[chain->step_count++];

	*step = (ChainStep){true, *job, *job->result, job->epilogue, job->result->data, false};
	step->job.result = &step->product_result;
}

static inline void
chain_record_pass(Chain *chain, Runner *pass, void *out)
{
	ASSERT(chain->step_count < MAX_CHAIN_STEPS);
	chain->steps[chain->step_count++] = (ChainStep){.pass = pass, .out = out};
}

/* Describes the chain for the GPU library, in `values`. False if it has too many. */
bool chain_describe(const Chain *chain, size_t rows, GpuValue *values, GpuChain *described);
