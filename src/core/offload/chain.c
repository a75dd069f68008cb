/* Describing a recorded chain for the GPU library. */
#include "core/offload/chain.h"

static bool
add_value(GpuChain *chain, GpuValue *values, const GpuValue *value)
{
	TRY(chain->value_count < MAX_CHAIN_VALUES);
	values[chain->value_count++] = *value;
	return true;
}

/* An operand that differs from row to row is an input, unless an earlier step computes it. */
static bool
add_input(GpuChain *chain, GpuValue *values, const Operand *operand)
{
	return !operand->is_batched ||
		   chain_find(chain, chain->value_count, operand->tensor.data) >= 0 ||
		   add_value(chain, values,
					 &(GpuValue){.host = operand->tensor.data,
								 .row_bytes = tensor_bytes(&operand->tensor)});
}

static bool
add_step(GpuChain *chain, GpuValue *values, const ChainStep *step)
{
	const Product *product = &step->job.product;

	if (step->has_product)
		TRY(add_input(chain, values, step->job.a) &&
			add_value(chain, values,
					  &(GpuValue){.host = step->out,
								  .row_bytes = product->n * dtype_size(product->computed),
								  .product = product,
								  .is_output = step->is_output && step->pass == NULL}));
	if (step->pass == NULL)
		return true;

	const Pass *pass = &step->pass->pass;

	ASSERT(pass->count % chain->rows == 0);
	for (int i = 0; i < pass->load_count; i++)
		TRY(pass->loads[i].kind == LOAD_SINGLE ||
			add_input(chain, values, step->pass->sources[i].operand));
	return add_value(chain, values,
					 &(GpuValue){.host = step->out,
								 .row_bytes = pass->count / chain->rows * dtype_size(pass->dtype),
								 .pass = pass,
								 .is_output = step->is_output});
}

bool
chain_describe(const Chain *chain, size_t rows, GpuValue *values, GpuChain *described)
{
	ASSERT(rows > 0);
	*described = (GpuChain){rows, 0, values};
	for (int i = 0; i < chain->step_count; i++)
		TRY(add_step(described, values, &chain->steps[i]));
	return true;
}
