/*
 * Estimates, in nanoseconds, of what running on the GPU saves. They come from the bytes moved and
 * the work done, never from a clock, so the same statement always runs in the same place.
 * `make gpu-check` shows how well they fit a machine.
 */
#include "core/gpu_costs.h"

#include "core/program.h"

#define CALL_NANOSECONDS 25000.0
#define PRODUCT_CALL_NANOSECONDS 35000.0
#define BUS_NANOSECONDS_PER_BYTE 0.1
#define MEMORY_NANOSECONDS_PER_BYTE 0.06
#define COST_NANOSECONDS 0.05
#define CPU_NANOSECONDS_PER_MULTIPLY 0.02
#define GPU_NANOSECONDS_PER_MULTIPLY 0.0001

static f64
saving_per_pass(const Kernels *kernels, const Pass *pass, bool returned)
{
	f64 count = (f64) pass->count;
	f64 moved = returned ? count * (f64) dtype_size(pass->dtype) : 0;
	f64 touched = moved;
	f64 cost = 0;

	for (const Load *load = pass->loads; load < pass->loads + pass->load_count; load++)
	{
		f64 bytes = (f64) (load->count * dtype_size(load->dtype));

		touched += bytes;
		moved += load->identity == 0 ? bytes : 0;
	}
	for (const Step *step = pass->steps; step < pass->steps + pass->step_count; step++)
		cost += (step->operation == STEP_CAST ? 1 : forms[step->operation].cost) *
				(f64) dtype_size(step->dtype) / 4;
	return count * cost * COST_NANOSECONDS + touched * MEMORY_NANOSECONDS_PER_BYTE -
		   moved * BUS_NANOSECONDS_PER_BYTE;
}

f64
pass_saving(const Kernels *kernels, const Pass *pass)
{
	return saving_per_pass(kernels, pass, true) - CALL_NANOSECONDS;
}

f64
reduction_saving(const Kernels *kernels, const Pass *pass, const GpuReduction *how)
{
	f64 share = (f64) (how->outer * how->length * how->inner) / (f64) pass->count;

	return saving_per_pass(kernels, pass, false) * share - CALL_NANOSECONDS;
}

f64
product_saving(const Kernels *kernels, const Product *product)
{
	f64 size = (f64) dtype_size(product->computed);
	f64 results = (f64) (product->batches * product->m * product->n);
	f64 work = results * (f64) product->k * size / 4;
	f64 touched = (results + (f64) (product->a.count + product->b.count)) * size;
	f64 moved = (results + (f64) (product->a.identity == 0 ? product->a.count : 0) +
				 (f64) (product->b.identity == 0 ? product->b.count : 0)) *
				size;

	return work * CPU_NANOSECONDS_PER_MULTIPLY + touched * MEMORY_NANOSECONDS_PER_BYTE -
		   (PRODUCT_CALL_NANOSECONDS + moved * BUS_NANOSECONDS_PER_BYTE +
			work * GPU_NANOSECONDS_PER_MULTIPLY);
}
