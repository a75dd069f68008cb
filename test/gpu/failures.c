/* Failing each CUDA call in turn, cancelling at each interrupt check, and closing the device. */
#include "gpu/check.h"

#include "gpu/double/control.h"

#include <dlfcn.h>
#include <stdio.h>

/* A pass and a product of several tiles each, with whole operands sent both ways. */
#define WORK "matmul($1 * $2, $3) + $4"

/* A batch whose intermediate value stays on the device. */
#define CHAIN "linear(relu(linear($1, $2)), $2)"
#define CHAIN_ROWS 3

static Operand operands[4];
static Tensor expected;
static Operand chain_operands[2];
static Tensor chain_expected;
static DoubleControl *control;

static bool
run_work(Context *cx)
{
	Tensor got;

	context_start(cx, &gpu_host);

	bool worked = evaluate_text(cx, WORK, operands, COUNT_OF(operands), &got);

	check(!worked || distance_in_ulps(&got, &expected, 0) == 0, "a wrong result");
	worked = worked && evaluate_batch_text(cx, CHAIN, chain_operands, 2, CHAIN_ROWS, &got);
	check(!worked || distance_in_ulps(&got, &chain_expected, 1e3) <= 4,
		  "a wrong result of a chain");
	context_release(cx, 0);
	return worked;
}

static void
check_aftermath(const char *what, long number, bool recovers)
{
	Context cx;

	check(control->queued == 0, "%s %ld left work in flight", what, number);
	check(control->device_bytes == gpu_bytes_held(&gpu), "%s %ld leaked device memory", what,
		  number);
	control->fail_in = 0;
	gpu.forced = true;
	check(run_work(&cx) == recovers, "after %s %ld the GPU %s", what, number,
		  recovers ? "fails" : "is still used");
	gpu_close(&gpu);
	check(control->device_bytes == 0 && control->pinned_bytes == 0 && control->streams == 0,
		  "closing after %s %ld left memory or a stream behind", what, number);
}

static void
close_beside_another_library(void)
{
	const size_t foreign_bytes = 12345;
	void *foreign = control->allocate_foreign(foreign_bytes);
	Context cx;

	check(run_work(&cx) && control->device_bytes > foreign_bytes, "the GPU was not used");
	gpu_close(&gpu);
	check(control->device_bytes == foreign_bytes, "%zu bytes are left, not the other's %zu",
		  control->device_bytes, foreign_bytes);
	if (control->device_bytes >= foreign_bytes)
		control->free_foreign(foreign);
}

static void
fail_each_call(bool fatal)
{
	Context cx;
	long number = 1;

	for (bool reached = true; reached; number++)
	{
		gpu_close(&gpu);
		control->fail_in = number;
		control->fatal = fatal;
		control->dead = false;
		gpu.forced = true;

		bool worked = run_work(&cx);

		reached = control->fail_in == 0;
		check(worked || cx.error.status == STATUS_UNAVAILABLE || cx.error.status == STATUS_MEMORY,
			  "call %ld gave \"%s\"", number, cx.error.message);
		check(!worked || !reached || !fatal, "call %ld failed unnoticed", number);
		check_aftermath("call", number, gpu.usable);
	}
	control->dead = false;
	check(number > 40, "only %ld calls were made", number);
}

static void
cancel_at_each_chance(void)
{
	Context cx;
	long number = 1;

	for (bool reached = true; reached; number++)
	{
		interrupt_in = number;
		reached = !run_work(&cx);
		interrupt_in = 0;
		check(!reached || cx.error.status == STATUS_INTERRUPTED, "chance %ld gave \"%s\"", number,
			  cx.error.message);
		check_aftermath("cancel", number, true);
	}
	check(number > 4, "there were only %ld chances to cancel", number);
}

void
check_failures(void)
{
	Context cx;

	control = dlsym(dlopen(gpu.library, RTLD_NOW | RTLD_NOLOAD), "double_control");
	check(control != NULL, "this library is not the stand-in");
	if (control == NULL)
	{
		end_test("failures");
		return;
	}
	/* Small integers make every order of summing exact. */
	context_start(&cx, &cpu_host);
	operands[0] = random_operand(&cx, DT_i64, (Shape){2, {18000, 4}}, VALUES_SMALL);
	operands[0].cached = &(CachedOperand){.identity = (u64) 1 << 41};
	operands[1] = random_operand(&cx, DT_i8, (Shape){1, {4}}, VALUES_SMALL);
	operands[2] = random_operand(&cx, DT_i8, (Shape){2, {4, 1}}, VALUES_SMALL);
	operands[3] = random_operand(&cx, DT_i64, (Shape){1, {1}}, VALUES_SMALL);
	operands[2].cached = &(CachedOperand){.identity = (u64) 1 << 40};
	check(evaluate_text(&cx, WORK, operands, COUNT_OF(operands), &expected), "%s",
		  cx.error.message);
	chain_operands[0] = random_rows(&cx, DT_f32, (Shape){1, {4}}, CHAIN_ROWS);
	chain_operands[1] = random_operand(&cx, DT_f32, (Shape){2, {4, 4}}, VALUES_SMALL);
	check(evaluate_batch_text(&cx, CHAIN, chain_operands, 2, CHAIN_ROWS, &chain_expected), "%s",
		  cx.error.message);
	gpu.budget = (size_t) 4 << 20;

	fail_each_call(false);
	end_test("each call fails once");
	fail_each_call(true);
	end_test("the context dies at each call");
	cancel_at_each_chance();
	end_test("a cancel at each chance");
	close_beside_another_library();
	end_test("closing frees only our own memory");
	context_release(&cx, 0);
}
