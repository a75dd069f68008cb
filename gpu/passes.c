/* Element-wise passes, and reductions of them, a tile at a time. */
#include "gpu/passes.h"

#include "gpu/resident.h"

#include <stdio.h>

#define MAX_LOADS 256
#define ALIGNMENT 16
/* The most elements that one team of threads folds. */
#define FOLD_PIECE 4096

typedef struct PassJob
{
	const Pass *pass;
	/* Where each load lies whole on the device, or NULL if it comes with each tile. */
	const void *whole[MAX_LOADS];
	/* The most elements in a tile. */
	size_t capacity;
	void *out;

	/* A reduction's tile is `outers` whole slices, or else `rows` rows of one slice. */
	const GpuReduction *how;
	size_t outers;
	size_t rows;
} PassJob;

static size_t
aligned(size_t bytes)
{
	return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

size_t
pass_program_bytes(const Pass *pass)
{
	return aligned(sizeof(Load) * (size_t) pass->load_count +
				   sizeof(Step) * (size_t) pass->step_count);
}

static GpuOutcome
place_loads(GpuCall *call, PassJob *job, size_t result_size)
{
	const Pass *pass = job->pass;
	size_t streamed_size = 0;

	if (pass->load_count > MAX_LOADS || pass->register_count >= MAX_REGISTERS)
	{
		(void) snprintf(call->message, sizeof(call->message), "the expression is too large");
		return GPU_FAILED;
	}
	for (int i = 0; i < pass->load_count; i++)
	{
		const Load *load = &pass->loads[i];
		/* A broadcast operand is worth a copy of its own if that saves a tile's worth of bytes. */
		bool saves =
			(pass->count - load->count) * dtype_size(load->dtype) >= device.buffer_bytes / 8;

		job->whole[i] = NULL;
		if (load->kind != LOAD_SINGLE && (load->identity != 0 || saves))
			STEP(resident_place(call,
								&(Array){load->data, load->dtype, load->count, load->identity},
								load->dtype, &job->whole[i]));
		if (load->kind != LOAD_SINGLE && job->whole[i] == NULL)
			streamed_size += dtype_size(load->dtype);
	}

	size_t room =
		device.buffer_bytes - pass_program_bytes(pass) - (size_t) pass->load_count * ALIGNMENT;

	/* A short pass still goes in several tiles, so that its copies overlap. */
	job->capacity = room / GREATER(streamed_size, result_size);
	job->capacity = LESSER(job->capacity, GREATER(pass->count / 8, (size_t) 1 << 16));
	return GPU_DONE;
}

static GpuOutcome
launch(GpuCall *call, const DeviceStream *stream, const void *kernel, size_t threads,
	   KernelArguments *arguments)
{
	dim3 grid = {(unsigned) divide_up(threads, BLOCK_THREADS), 1, 1};
	dim3 block = {BLOCK_THREADS, 1, 1};

	CUDA(call, cudaLaunchKernel, kernel, grid, block, (void *[]){arguments}, 0, stream->handle);
	return GPU_DONE;
}

Load *
pass_write_program(const Pass *pass, char *out)
{
	size_t load_bytes = sizeof(Load) * (size_t) pass->load_count;

	memcpy(out + load_bytes, pass->steps, sizeof(Step) * (size_t) pass->step_count);
	return memcpy(out, pass->loads, load_bytes);
}

GpuOutcome
pass_launch(GpuCall *call, const DeviceStream *stream, const Pass *pass, const char *program,
			size_t start, size_t count, void *out)
{
	KernelArguments arguments = {
		.tile = out,
		.dtype = pass->dtype,
		.count = (u32) count,
		.loads = (const Load *) program,
		.steps = (const Step *) (program + sizeof(Load) * (size_t) pass->load_count),
		.load_count = pass->load_count,
		.step_count = pass->step_count,
		.start = (u32) start,
		.fault = device.fault,
	};

	return launch(call, stream, pass_kernel_address(), count, &arguments);
}

/*
 * Queues the work that computes elements [start, start + count) into device_out. The upload is the
 * program, and then the data of the loads that come with each tile.
 */
static GpuOutcome
compute_range(GpuCall *call, const PassJob *job, const DeviceStream *stream, size_t start,
			  size_t count)
{
	const Pass *pass = job->pass;
	Load *loads = pass_write_program(pass, stream->host_in);
	size_t used = pass_program_bytes(pass);

	for (int i = 0; i < pass->load_count; i++)
	{
		size_t size = dtype_size(loads[i].dtype);

		if (job->whole[i] != NULL)
			loads[i].data =
				(const char *) job->whole[i] + (loads[i].kind == LOAD_DIRECT ? start * size : 0);
		else if (loads[i].kind != LOAD_SINGLE)
		{
			call->read_load(call, &pass->loads[i], start, count, stream->host_in + used);
			loads[i].kind = LOAD_DIRECT;
			loads[i].data = stream->device_in + used;
			used += aligned(count * size);
		}
	}
	STEP(stream_upload(call, stream, stream->device_in, used));
	return pass_launch(call, stream, pass, stream->device_in, start, count, stream->device_out);
}

static size_t
tile_length(const PassJob *job, size_t tile)
{
	return LESSER(job->capacity, job->pass->count - tile * job->capacity);
}

static GpuOutcome
start_tile(GpuCall *call, void *argument, const DeviceStream *stream, size_t tile)
{
	const PassJob *job = argument;
	size_t count = tile_length(job, tile);

	STEP(compute_range(call, job, stream, tile * job->capacity, count));
	return stream_download(call, stream, stream->device_out, count * dtype_size(job->pass->dtype));
}

static GpuOutcome
finish_tile(GpuCall *call, void *argument, const DeviceStream *stream, size_t tile)
{
	const PassJob *job = argument;
	size_t size = dtype_size(job->pass->dtype);

	memcpy((char *) job->out + tile * job->capacity * size, stream->host_out,
		   tile_length(job, tile) * size);
	return *(volatile u32 *) device.fault != 0 ? GPU_FAULT : GPU_DONE;
}

GpuOutcome
passes_run(GpuCall *call, const Pass *pass, void *out)
{
	PassJob job = {.pass = pass, .out = out};

	STEP(place_loads(call, &job, dtype_size(pass->dtype)));
	return streams_run_tiles(call, &job, divide_up(pass->count, job.capacity), start_tile,
							 finish_tile);
}

typedef struct FoldTile
{
	size_t outer;
	size_t outers;
	size_t row;
	size_t rows;
	size_t pieces;
} FoldTile;

static FoldTile
fold_tile(const PassJob *job, size_t tile)
{
	size_t per_slice = divide_up(job->how->length, job->rows);
	FoldTile at = {.outer = tile / per_slice * job->outers, .row = tile % per_slice * job->rows};

	at.outers = LESSER(job->outers, job->how->outer - at.outer);
	at.rows = LESSER(job->rows, job->how->length - at.row);
	at.pieces = divide_up(at.rows, FOLD_PIECE);
	return at;
}

static GpuOutcome
start_fold(GpuCall *call, void *argument, const DeviceStream *stream, size_t tile)
{
	const PassJob *job = argument;
	const GpuReduction *how = job->how;
	FoldTile at = fold_tile(job, tile);
	size_t partials = at.outers * at.pieces * how->inner;
	/* The partial results overwrite device_in, which the pass has finished reading by then. */
	KernelArguments arguments = {
		.tile = stream->device_out,
		.dtype = job->pass->dtype,
		.count = (u32) (at.outers * at.rows * how->inner),
		.partials = (f64 *) stream->device_in,
		.fold = how->fold,
		.length = (u32) at.rows,
		.inner = (u32) how->inner,
		.piece = FOLD_PIECE,
		.pieces = (u32) at.pieces,
		.team = 1,
	};

	while (arguments.team < BLOCK_THREADS && (size_t) arguments.team * 8 <= at.rows)
		arguments.team *= 2;
	STEP(compute_range(call, job, stream,
					   how->start + (at.outer * how->length + at.row) * how->inner,
					   arguments.count));
	STEP(launch(call, stream, fold_kernel_address(), partials * arguments.team, &arguments));
	return stream_download(call, stream, arguments.partials, partials * sizeof(f64));
}

static GpuOutcome
finish_fold(GpuCall *call, void *argument, const DeviceStream *stream, size_t tile)
{
	const PassJob *job = argument;
	const GpuReduction *how = job->how;
	FoldTile at = fold_tile(job, tile);
	const f64 *partial = (const f64 *) stream->host_out;

	for (size_t line = 0; line < at.outers * at.pieces; line++)
	{
		f64 *out = (f64 *) job->out + (at.outer + line / at.pieces) * how->inner;
		bool is_first = at.row == 0 && line % at.pieces == 0;

		for (size_t i = 0; i < how->inner; i++, partial++)
			out[i] = is_first ? *partial : fold_pair(how->fold, out[i], *partial);
	}
	return *(volatile u32 *) device.fault != 0 ? GPU_FAULT : GPU_DONE;
}

GpuOutcome
passes_reduce(GpuCall *call, const Pass *pass, const GpuReduction *how, f64 *out)
{
	PassJob job = {.pass = pass, .out = out, .how = how};

	/* A tile has at most as many partials as elements. */
	STEP(place_loads(call, &job, sizeof(f64)));
	if (how->inner > job.capacity)
	{
		(void) snprintf(call->message, sizeof(call->message), "one row is larger than a tile");
		return GPU_NO_MEMORY;
	}
	job.rows = LESSER(how->length, job.capacity / how->inner);
	job.outers = GREATER(job.capacity / (how->length * how->inner), 1);
	return streams_run_tiles(call, &job,
							 divide_up(how->outer, job.outers) * divide_up(how->length, job.rows),
							 start_fold, finish_fold);
}
