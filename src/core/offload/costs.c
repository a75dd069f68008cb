/*
 * Estimates, in nanoseconds, of what running on the GPU saves. They come from the bytes moved and
 * the work done, never from a clock. The constants were fitted to the timings of `make gpu-check`
 * on the machine that docs/gpu.md describes.
 */
#include "core/offload/costs.h"

#include "core/base/operation.h"

/* A launch and its two copies, however little they carry. */
#define PASS_CALL 24000.0
#define PRODUCT_CALL 30000.0
/* One more launch in a chain. This one is an estimate. */
#define CHAINED_LAUNCH 6000.0
/* What a byte costs to stage and send, beyond what the CPU would spend on reading it. */
#define PER_BYTE_MOVED 0.075
/* What the CPU spends on reading a byte that the device keeps, within its L2 cache and past it. */
#define PER_BYTE_CACHED 0.02
#define PER_BYTE_UNCACHED 0.05
#define CACHE_BYTES 1.5e6
/* With AVX-512, for float32: a unit of the operation table's cost, and a product's multiply-add. */
#define PER_COST 0.075
#define PER_MULTIPLY 0.0165

/* How much longer the CPU takes at its level; the narrower ones are estimates. */
static f64
slowness(const Kernels *kernels)
{
	static const Kernels *known;
	static f64 factor;

	if (kernels != known)
		factor = strcmp(kernels->level, "avx512") == 0 ? 1
				 : strcmp(kernels->level, "avx2") == 0 ? 1.5
													   : 3;
	known = kernels;
	return factor;
}

static f64
operand_saving(size_t bytes, u64 identity)
{
	f64 kept = (f64) bytes <= CACHE_BYTES ? PER_BYTE_CACHED : PER_BYTE_UNCACHED;

	return (f64) bytes * (identity != 0 ? kept : -PER_BYTE_MOVED);
}

static f64
pass_work(const Kernels *kernels, const Pass *pass)
{
	size_t cost_in_bytes = 0;

	for (const Step *step = pass->steps; step < pass->steps + pass->step_count; step++)
		cost_in_bytes +=
			(size_t) (step->operation == STEP_CAST ? 1 : operation_info[step->operation].cost) *
			dtype_size(step->dtype);
	return (f64) (pass->count * cost_in_bytes) * (PER_COST / sizeof(f32)) * slowness(kernels);
}

static f64
load_saving(const Load *load)
{
	return operand_saving(load->count * dtype_size(load->dtype), load->identity);
}

static f64
saving_before_result(const Kernels *kernels, const Pass *pass)
{
	f64 saving = pass_work(kernels, pass);

	for (int i = 0; i < pass->load_count; i++)
		saving += load_saving(&pass->loads[i]);
	return saving;
}

f64
pass_saving(const Kernels *kernels, const Pass *pass)
{
	return saving_before_result(kernels, pass) +
		   operand_saving(pass->count * dtype_size(pass->dtype), 0) - PASS_CALL;
}

f64
reduction_saving(const Kernels *kernels, const Pass *pass, const GpuReduction *how)
{
	f64 share = (f64) (how->outer * how->length * how->inner) / (f64) pass->count;

	return saving_before_result(kernels, pass) * share - PASS_CALL;
}

static size_t
result_bytes(const Product *product)
{
	return product->batches * product->m * product->n * dtype_size(product->computed);
}

static f64
product_work(const Kernels *kernels, const Product *product)
{
	return (f64) result_bytes(product) * (f64) product->k * (PER_MULTIPLY / sizeof(f32)) *
		   slowness(kernels);
}

static f64
factor_saving(const Product *product, const Factor *factor)
{
	return operand_saving(factor->count * dtype_size(product->computed), factor->identity);
}

f64
product_saving(const Kernels *kernels, const Product *product)
{
	return product_work(kernels, product) + factor_saving(product, &product->a) +
		   factor_saving(product, &product->b) + operand_saving(result_bytes(product), 0) -
		   PRODUCT_CALL;
}

f64
chain_saving(const Kernels *kernels, const GpuChain *chain)
{
	f64 saving = -PRODUCT_CALL;

	for (int i = 0; i < chain->value_count; i++)
	{
		const GpuValue *value = &chain->values[i];
		const Pass *pass = value->pass;

		if (value->is_output || (value->product == NULL && pass == NULL))
			saving += operand_saving(value->row_bytes * chain->rows, 0);
		if (value->product != NULL)
			saving += product_work(kernels, value->product) +
					  factor_saving(value->product, &value->product->b) - CHAINED_LAUNCH;
		if (pass != NULL)
			saving += pass_work(kernels, pass) - CHAINED_LAUNCH;
		for (int load = 0; pass != NULL && load < pass->load_count; load++)
			if (chain_find(chain, i, pass->loads[load].data) < 0)
				saving += load_saving(&pass->loads[load]);
	}
	return saving;
}
