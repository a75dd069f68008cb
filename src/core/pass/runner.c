/* Running a pass on the CPU, in blocks that fit the L1 cache. */
#include "core/pass/runner.h"

#include "core/base/operation.h"
#include "core/base/walk.h"
#include "kernels/cache_line.h"

#define BLOCK_BYTES 16384
#define MIN_BLOCK 256
#define MAX_BLOCK 2048

static size_t
round_up(size_t size, size_t unit)
{
	return (size + unit - 1) / unit * unit;
}

static size_t
period_of(const Walk *walk)
{
	size_t period = 1;

	for (int axis = walk->strides[0] == 0 ? 1 : 0; axis < walk->rank; axis++)
		period *= (size_t) walk->lengths[axis];
	return period;
}

static size_t
choose_block(const Pass *pass, size_t bytes_per_element)
{
	size_t block = LESSER(GREATER(BLOCK_BYTES / bytes_per_element, MIN_BLOCK), MAX_BLOCK) & ~63UL;

	/* If a block holds whole periods of a short operand, one buffer of it serves every block. */
	for (int i = 0; i < pass->load_count; i++)
		if (pass->loads[i].kind == LOAD_BROADCAST)
		{
			size_t period = period_of(&pass->loads[i].walk);
			size_t unit = period * 16 <= block ? period * 16 : period;

			if (unit > 0 && unit <= block)
				return LESSER(block / unit * unit, pass->count);
		}
	return LESSER(block, pass->count);
}

static void *
carve(char **next, size_t bytes)
{
	void *piece = *next;

	*next += round_up(bytes, CACHE_LINE);
	return piece;
}

bool
runner_create(Context *cx, void *pool, const Pass *pass, const Source *sources, Runner **runner)
{
	size_t loads = (size_t) pass->load_count;
	size_t steps = (size_t) pass->step_count;
	size_t slots = loads + (size_t) pass->register_count + 1;
	size_t buffers = (size_t) pass->register_count;
	size_t width = 1;

	for (size_t i = 0; i < steps; i++)
		width = GREATER(width, dtype_size(pass->steps[i].result));
	for (size_t i = 0; i < loads; i++)
	{
		width = GREATER(width, dtype_size(pass->loads[i].dtype));
		buffers += pass->loads[i].kind != LOAD_DIRECT;
	}

	size_t block = choose_block(pass, width * (buffers + 1));
	size_t buffer_bytes = round_up(block * width, CACHE_LINE);
	size_t table_bytes = loads * (sizeof(Load) + sizeof(Source)) +
						 steps * (sizeof(Step) + sizeof(Kernel)) + slots * sizeof(void *);
	Runner *made = context_allocate_in(
		cx, pool, sizeof(Runner) + table_bytes + buffers * buffer_bytes + (size_t) 6 * CACHE_LINE);

	TRY(made != NULL);

	char *next = line_start(made + 1);

	*made = (Runner){.pass = *pass, .block = block};
	made->pass.loads =
		memcpy(carve(&next, loads * sizeof(Load)), pass->loads, loads * sizeof(Load));
	made->pass.steps =
		memcpy(carve(&next, steps * sizeof(Step)), pass->steps, steps * sizeof(Step));
	made->sources = memcpy(carve(&next, loads * sizeof(Source)), sources, loads * sizeof(Source));
	made->kernels = carve(&next, steps * sizeof(Kernel));
	made->slots = carve(&next, slots * sizeof(void *));
	for (size_t i = 0; i + 1 < slots; i++)
		made->slots[i] =
			i >= loads || pass->loads[i].kind != LOAD_DIRECT ? carve(&next, buffer_bytes) : NULL;
	for (size_t i = 0; i < loads; i++)
	{
		made->sources[i].buffer = made->slots[i];
		if (pass->loads[i].kind == LOAD_BROADCAST)
			made->sources[i].period = period_of(&pass->loads[i].walk);
	}
	for (size_t i = 0; i < steps; i++)
	{
		const Step *step = &pass->steps[i];

		made->kernels[i] =
			step->operation == STEP_CAST
				? (*cx->host->kernels->casts)[step->dtype][step->result]
				: kernel_for_operation(cx->host->kernels, step->operation, step->dtype);
	}
	*runner = made;
	return true;
}

static bool
convert_single(Context *cx, const Source *source, const Element *given, Load *load)
{
	const Kernels *kernels = cx->host->kernels;
	DType from = source->operand->tensor.dtype;
	Element between;

	TRY(convert_elements(cx, &between, source->via, given, from, 1, source->mode));
	if (source->mode == CAST_BOUND && dtype_is_float(source->via) &&
		kernels_cast(kernels, &between, source->via, given, from, 1) != 0)
	{
		f64 edge = copysign(dtype_highest(source->via), (f64) element_value(from, given, 0));

		kernels_cast(kernels, &between, source->via, &edge, DT_f64, 1);
	}
	kernels_cast(kernels, &load->single, load->dtype, &between, source->via, 1);
	return true;
}

static bool
bind_single(Context *cx, const Runner *runner, Source *source, Load *load)
{
	const Operand *operand = source->operand;
	Element given = {.as_u64 = 0};

	if (operand != NULL)
		element_copy(&given, operand->tensor.data, dtype_size(operand->tensor.dtype));
	if (source->filled && given.as_u64 == source->filled_from.as_u64)
		return true;
	if (operand != NULL)
		TRY(convert_single(cx, source, &given, load));
	cx->host->kernels->layout->splat[dtype_size(load->dtype)](source->buffer, &load->single,
															  runner->block);
	source->filled = true;
	source->filled_from = given;
	return true;
}

/* The pass was compiled for an operand that the cache held converted. It may have no room now. */
static __attribute__((noinline)) bool
bind_converted(Context *cx, const Operand *operand, Load *load)
{
	TRY(operand_converted(cx, operand, load->dtype, &load->data));
	if (load->data != NULL)
		return true;

	void *converted = context_allocate(cx, load->count * dtype_size(load->dtype));

	load->data = converted;
	return converted != NULL && convert_elements(cx, converted, load->dtype, operand->tensor.data,
												 operand->tensor.dtype, load->count, CAST_EXPLICIT);
}

bool
runner_bind(Context *cx, Runner *runner)
{
	for (int i = 0; i < runner->pass.load_count; i++)
	{
		Source *source = &runner->sources[i];
		Load *load = &runner->pass.loads[i];
		const Operand *operand = source->operand;

		if (load->kind == LOAD_SINGLE)
		{
			TRY(bind_single(cx, runner, source, load));
			continue;
		}
		source->held = 0;
		load->data = operand->tensor.data;
		load->identity = operand_identity(operand);
		if (load->dtype != operand->tensor.dtype)
			TRY(bind_converted(cx, operand, load));
	}
	return true;
}

static const void *
read_broadcast(const Kernels *kernels, const Load *load, Source *source, size_t start, size_t count)
{
	const Walk *walk = &load->walk;
	size_t size = dtype_size(load->dtype);
	size_t run = (size_t) walk->lengths[walk->rank - 1];

	if (walk->strides[walk->rank - 1] == 1 && start % run + count <= run)
		return (const char *) load->data + walk_offset(walk, start) * (ptrdiff_t) size;
	if (source->held < count || source->phase != start % source->period)
	{
		walk_read(kernels, walk, load->data, size, start, count, source->buffer);
		source->phase = start % source->period;
		source->held = count;
	}
	return source->buffer;
}

static __attribute__((cold)) void
step_error(Context *cx, const Step *step, unsigned faults, const void *in, size_t count)
{
	const char *dtype = dtype_name((DType) step->result);
	Element out;

	if (step->operation == STEP_CAST)
	{
		for (size_t i = 0; i < count; i++)
			if (!convert_elements(cx, &out, (DType) step->result,
								  (const char *) in + i * dtype_size(step->dtype),
								  (DType) step->dtype, 1, (CastMode) step->errors))
				return;
		/* The block was converted in place, so the value that failed has been overwritten. */
		cast_error(cx, faults, (CastMode) step->errors, "of a product", (DType) step->result);
	}
	else if ((faults & FAULT_DIVISION) != 0)
		error_set(cx, STATUS_DIVISION, "division by zero");
	else
	{
		error_set(cx, STATUS_RANGE, "result of %s is out of range for %s",
				  operation_info[step->operation].name, dtype);
		error_hint(cx, "Convert to a wider dtype first, with astype().");
	}
}

static inline bool
run_block(Context *cx, Runner *runner, size_t start, size_t count, void *out)
{
	const Pass *pass = &runner->pass;
	void **slots = runner->slots;

	for (int i = 0; i < pass->load_count; i++)
	{
		const Load *load = &pass->loads[i];

		if (load->kind == LOAD_DIRECT)
			slots[i] = (char *) load->data + start * dtype_size(load->dtype);
		else if (load->kind == LOAD_BROADCAST)
			slots[i] =
				(void *) read_broadcast(cx->host->kernels, load, &runner->sources[i], start, count);
	}
	slots[pass->load_count + pass->register_count] = out;
	for (int i = 0; i < pass->step_count; i++)
	{
		const Step *step = &pass->steps[i];
		const void *in[MAX_ARITY] = {slots[step->in[0]], slots[step->in[1]], slots[step->in[2]],
									 slots[step->in[3]]};
		unsigned faults = runner->kernels[i](slots[step->out], in, count) & step->errors;

		if (faults != 0)
		{
			step_error(cx, step, faults, in[0], count);
			return false;
		}
	}
	return true;
}

bool
runner_run(Context *cx, Runner *runner, size_t start, size_t count, void *out)
{
	size_t size = dtype_size(runner->pass.dtype);

	for (size_t done = 0; done < count; done += runner->block)
	{
		if (done > 0)
			TRY(context_continue(cx));
		TRY(run_block(cx, runner, start + done, LESSER(runner->block, count - done),
					  (char *) out + done * size));
	}
	return true;
}
