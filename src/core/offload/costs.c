/* Estimates of what running on the GPU saves. */
#include "core/offload/costs.h"

#include "core/base/operation.h"

#define CACHE_BYTES 1.5e6

#define PRICE(name, price) price,
static const f64 prices[] = {PRICE_TABLE(PRICE)};

f64
estimated_saving(const Estimate *estimate)
{
	f64 saving = 0;

	for (int i = 0; i < PRICE_COUNT; i++)
		saving += estimate->counts[i] * prices[i];
	return saving;
}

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

/* An operand with an identity stays on the device. */
static void
count_bytes(Estimate *estimate, size_t bytes, u64 identity)
{
	Price kept = (f64) bytes <= CACHE_BYTES ? PER_BYTE_CACHED : PER_BYTE_UNCACHED;

	estimate->counts[identity != 0 ? kept : PER_BYTE_MOVED] += (f64) bytes;
}

static void
count_load(Estimate *estimate, const Load *load)
{
	count_bytes(estimate, load->count * dtype_size(load->dtype), load->identity);
}

static void
count_operations(Estimate *estimate, const Kernels *kernels, const Pass *pass)
{
	size_t cost_in_bytes = 0;

	for (const Step *step = pass->steps; step < pass->steps + pass->step_count; step++)
		cost_in_bytes +=
			(size_t) (step->operation == STEP_CAST ? 1 : operation_info[step->operation].cost) *
			dtype_size(step->dtype);
	estimate->counts[PER_OPERATION] +=
		(f64) (pass->count * cost_in_bytes) / sizeof(f32) * slowness(kernels);
}

static Estimate
estimate_before_result(const Kernels *kernels, const Pass *pass)
{
	Estimate estimate = {0};

	count_operations(&estimate, kernels, pass);
	for (int i = 0; i < pass->load_count; i++)
		count_load(&estimate, &pass->loads[i]);
	return estimate;
}

Estimate
estimate_pass(const Kernels *kernels, const Pass *pass)
{
	Estimate estimate = estimate_before_result(kernels, pass);

	count_bytes(&estimate, pass->count * dtype_size(pass->dtype), 0);
	estimate.counts[PER_PASS_CALL] = 1;
	return estimate;
}

Estimate
estimate_reduction(const Kernels *kernels, const Pass *pass, const GpuReduction *how)
{
	Estimate estimate = estimate_before_result(kernels, pass);

	for (int i = 0; i < PRICE_COUNT; i++)
		estimate.counts[i] *= (f64) (how->outer * how->length * how->inner) / (f64) pass->count;
	estimate.counts[PER_PASS_CALL] = 1;
	return estimate;
}

static size_t
result_bytes(const Product *product)
{
	return product->batches * product->m * product->n * dtype_size(product->computed);
}

static void
count_multiplies(Estimate *estimate, const Kernels *kernels, const Product *product)
{
	estimate->counts[PER_MULTIPLY] +=
		(f64) result_bytes(product) * (f64) product->k / sizeof(f32) * slowness(kernels);
}

static void
count_factor(Estimate *estimate, const Product *product, const Factor *factor)
{
	count_bytes(estimate, factor->count * dtype_size(product->computed), factor->identity);
}

Estimate
estimate_product(const Kernels *kernels, const Product *product)
{
	Estimate estimate = {.counts[PER_PRODUCT_CALL] = 1};

	count_multiplies(&estimate, kernels, product);
	count_factor(&estimate, product, &product->a);
	count_factor(&estimate, product, &product->b);
	count_bytes(&estimate, result_bytes(product), 0);
	return estimate;
}

Estimate
estimate_chain(const Kernels *kernels, const GpuChain *chain)
{
	Estimate estimate = {.counts[PER_PRODUCT_CALL] = 1};

	for (int i = 0; i < chain->value_count; i++)
	{
		const GpuValue *value = &chain->values[i];
		const Pass *pass = value->pass;

		estimate.counts[PER_CHAINED_LAUNCH] += (value->product != NULL) + (pass != NULL);
		if (value->is_output || (value->product == NULL && pass == NULL))
			count_bytes(&estimate, value->row_bytes * chain->rows, 0);
		if (value->product != NULL)
		{
			count_multiplies(&estimate, kernels, value->product);
			count_factor(&estimate, value->product, &value->product->b);
		}
		if (pass != NULL)
			count_operations(&estimate, kernels, pass);
		for (int load = 0; pass != NULL && load < pass->load_count; load++)
			if (chain_find(chain, i, pass->loads[load].data) < 0)
				count_load(&estimate, &pass->loads[load]);
	}
	return estimate;
}
