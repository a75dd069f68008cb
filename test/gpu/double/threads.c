/* Running a block's threads as fibres, so that barriers work. */
#include "gpu/double/double.h"

#include "gpu/double/device_language.h"

#include <sanitizer/common_interface_defs.h>
#include <ucontext.h>

#define STACK_BYTES (64 << 10)

typedef struct Fibre
{
	ucontext_t context;
	bool finished;
} Fibre;

uint3 threadIdx;
uint3 blockIdx;

static const Launch *running;
static Fibre fibres[BLOCK_THREADS];
static _Alignas(64) char stacks[BLOCK_THREADS][STACK_BYTES];
static ucontext_t scheduler;
static const void *scheduler_stack;
static size_t scheduler_stack_size;
static bool in_fibre;

/* As swapcontext(), whose interceptor in AddressSanitizer is slow and prints a warning. */
static void
switch_context(ucontext_t *from, const ucontext_t *to, const void *stack, size_t size, bool leaving)
{
	volatile bool resumed = false;
	void *fake_stack = NULL;

	getcontext(from);
	if (!resumed)
	{
		resumed = true;
		__sanitizer_start_switch_fiber(leaving ? NULL : &fake_stack, stack, size);
		setcontext(to);
	}
	__sanitizer_finish_switch_fiber(fake_stack, NULL, NULL);
}

void
__syncthreads(void)
{
	if (!in_fibre)
		double_misuse("some threads of a block reach a barrier, and others do not");
	switch_context(&fibres[threadIdx.x].context, &scheduler, scheduler_stack, scheduler_stack_size,
				   false);
}

static void
fibre_main(void)
{
	__sanitizer_finish_switch_fiber(NULL, &scheduler_stack, &scheduler_stack_size);
	running->kernel(running->arguments);
	fibres[threadIdx.x].finished = true;
	switch_context(&fibres[threadIdx.x].context, &scheduler, scheduler_stack, scheduler_stack_size,
				   true);
}

/* Runs a thread to its next barrier, and says whether it finished instead. */
static bool
advance(unsigned thread, bool first)
{
	Fibre *fibre = &fibres[thread];

	if (first)
	{
		getcontext(&fibre->context);
		fibre->context.uc_stack = (stack_t){.ss_sp = stacks[thread], .ss_size = STACK_BYTES};
		fibre->finished = false;
		makecontext(&fibre->context, fibre_main, 0);
	}
	threadIdx.x = thread;
	in_fibre = true;
	switch_context(&scheduler, &fibre->context, stacks[thread], STACK_BYTES, false);
	in_fibre = false;
	return fibre->finished;
}

static void
run_block(void)
{
	/* If the first thread meets no barrier then none may, and the rest need no fibres. */
	if (advance(0, true))
	{
		for (threadIdx.x = 1; threadIdx.x < running->threads; threadIdx.x++)
			running->kernel(running->arguments);
		return;
	}
	for (bool first = true, finished = false; !finished; first = false)
	{
		finished = !first && advance(0, false);
		for (unsigned thread = 1; thread < running->threads; thread++)
			if (advance(thread, first) != finished)
				double_misuse("the threads of a block pass different numbers of barriers");
	}
}

void
double_run_kernel(const void *launch)
{
	running = launch;
	for (blockIdx.x = 0; blockIdx.x < running->blocks; blockIdx.x++)
		run_block();
}
