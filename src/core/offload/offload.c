/* Running whole passes and products on the GPU or the CPU, whichever the settings choose. */
#include "core/offload/offload.h"

#include "core/offload/gpu.h"

/* Opening a device is slow. So work stays on the CPU until the GPU would have saved that time. */
static bool
worth_it(Gpu *gpu, Estimate estimate)
{
	f64 saving = estimated_saving(&estimate);

	for (int i = 0; i < PRICE_COUNT; i++)
		gpu->considered.counts[i] += estimate.counts[i];
	if (gpu->forced || saving <= 0)
		return gpu->forced;
	gpu->forgone += saving;
	return gpu->tried || gpu->forgone >= GPU_START_NANOSECONDS;
}

bool
offload_pass(Context *cx, Runner *runner, void *out)
{
	Gpu *gpu = cx->host->gpu;
	const Pass *pass = &runner->pass;
	GpuOutcome outcome = GPU_DONE;
	bool done = false;

	if (gpu->recording != NULL)
	{
		chain_record_pass(gpu->recording, runner, out);
		return true;
	}
	if (pass->count > 0 && worth_it(gpu, estimate_pass(cx->host->kernels, pass)))
	{
		GpuSession session;

		outcome =
			gpu_begin(cx, &session) ? gpu->table->run_pass(&session.call, pass, out) : GPU_LOST;
		TRY(gpu_end(&session, outcome, &done));
	}
	/* After a fault, this raises the same error as it always would. */
	TRY(done || runner_run(cx, runner, 0, pass->count, out));
	gpu->fallbacks += outcome == GPU_FAULT;
	return true;
}

bool
offload_reduction(Context *cx, const Pass *pass, const GpuReduction *how, f64 *out, bool *done)
{
	Gpu *gpu = cx->host->gpu;
	GpuSession session;

	*done = false;
	if (pass->count == 0 || !dtype_is_float(pass->dtype) ||
		!worth_it(gpu, estimate_reduction(cx->host->kernels, pass, how)))
		return true;

	GpuOutcome outcome =
		gpu_begin(cx, &session) ? gpu->table->reduce_pass(&session.call, pass, how, out) : GPU_LOST;

	return gpu_end(&session, outcome, done);
}

static bool
pack_tile(GpuCall *call, const Factor *factor, const Tile *tile, void *out)
{
	const ProductJob *job = ((GpuSession *) call)->job;

	return job->methods->pack_tile(job, factor, tile, out);
}

static bool
finish_tile(GpuCall *call, const Tile *tile, const void *packed)
{
	const ProductJob *job = ((GpuSession *) call)->job;

	return job->methods->finish_tile(job, tile, packed);
}

static bool
multiply(const ProductJob *job)
{
	Gpu *gpu = job->cx->host->gpu;
	bool done = false;

	if (worth_it(gpu, estimate_product(job->cx->host->kernels, &job->product)))
	{
		GpuSession session;
		bool usable = gpu_begin(job->cx, &session);

		session.job = job;
		session.call.pack_tile = pack_tile;
		session.call.finish_tile = finish_tile;
		TRY(gpu_end(&session,
					usable ? gpu->table->multiply(&session.call, &job->product) : GPU_LOST, &done));
	}
	return done || job->methods->multiply(job);
}

bool
offload_product(const ProductJob *job)
{
	Context *cx = job->cx;
	Runner *epilogue = job->epilogue;

	if (cx->host->gpu->recording != NULL)
	{
		chain_record_product(cx->host->gpu->recording, job);
		return true;
	}
	if (epilogue == NULL)
		return multiply(job);

	Estimate estimate = estimate_pass(cx->host->kernels, &epilogue->pass);

	if (!cx->host->gpu->forced && estimated_saving(&estimate) <= 0)
		return multiply(job);

	/* The epilogue is a pass for the GPU too. If that fails half way, the CPU needs its input. */
	Tensor bare = *job->result;
	ProductJob alone = *job;

	alone.result = &bare;
	alone.epilogue = NULL;
	TRY(tensor_allocate(cx, &bare) && multiply(&alone));
	for (Load *load = epilogue->pass.loads; load < epilogue->pass.loads + epilogue->pass.load_count;
		 load++)
		if (load->kind == LOAD_DIRECT && load->data == job->result->data)
			load->data = bare.data;
	return offload_pass(cx, epilogue, job->result->data);
}

bool
offload_chain(Context *cx, const Chain *chain, size_t rows)
{
	Gpu *gpu = cx->host->gpu;
	GpuValue values[MAX_CHAIN_VALUES];
	GpuChain described;
	bool done = false;

	ASSERT(gpu->recording == NULL);
	if (chain_describe(chain, rows, values, &described) &&
		worth_it(gpu, estimate_chain(cx->host->kernels, &described)))
	{
		GpuSession session;
		GpuOutcome outcome =
			gpu_begin(cx, &session) ? gpu->table->run_chain(&session.call, &described) : GPU_LOST;

		TRY(gpu_end(&session, outcome, &done));
	}
	/* One step alone may still fit the device, or be worth it. */
	for (const ChainStep *step = chain->steps; !done && step < chain->steps + chain->step_count;
		 step++)
		TRY(step->has_product ? offload_product(&step->job)
							  : offload_pass(cx, step->pass, step->out));
	return true;
}
