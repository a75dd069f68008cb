/* The library's one export, and what every call does before and after its work. */
#include "gpu/chains.h"
#include "gpu/cublas.h"
#include "gpu/passes.h"
#include "gpu/products.h"
#include "gpu/resident.h"

static void
close_device(void)
{
	cublas_close();
	resident_free_all();
	device_close();
}

static GpuOutcome
open_device(GpuCall *call, int index)
{
	GpuOutcome outcome = device_open(call, index);

	if (outcome != GPU_DONE)
		close_device();
	return outcome;
}

static size_t
bytes_held(void)
{
	return device_staging_bytes() + resident_bytes();
}

static GpuOutcome
begin(GpuCall *call)
{
	STEP(device_prepare(call));
	resident_start(call);
	return GPU_DONE;
}

static GpuOutcome
end(GpuOutcome outcome)
{
	if (outcome == GPU_DONE)
		return outcome;
	if (!device_drain())
	{
		close_device();
		return GPU_LOST;
	}
	if (outcome == GPU_NO_MEMORY)
		resident_free_all();
	return outcome;
}

static GpuOutcome
run_pass(GpuCall *call, const Pass *pass, void *out)
{
	GpuOutcome outcome = begin(call);

	return end(outcome == GPU_DONE ? passes_run(call, pass, out) : outcome);
}

static GpuOutcome
reduce_pass(GpuCall *call, const Pass *pass, const GpuReduction *how, f64 *out)
{
	GpuOutcome outcome = begin(call);

	return end(outcome == GPU_DONE ? passes_reduce(call, pass, how, out) : outcome);
}

static GpuOutcome
multiply(GpuCall *call, const Product *product)
{
	GpuOutcome outcome = begin(call);

	return end(outcome == GPU_DONE ? products_run(call, product) : outcome);
}

static GpuOutcome
run_chain(GpuCall *call, const GpuChain *chain)
{
	GpuOutcome outcome = begin(call);

	return end(outcome == GPU_DONE ? chains_run(call, chain) : outcome);
}

extern __attribute__((visibility("default"))) const GpuTable tensor_gpu_table;
const GpuTable tensor_gpu_table = {
	GPU_TABLE_VERSION, open_device, close_device, bytes_held,
	run_pass,		   reduce_pass, multiply,	  run_chain,
};
