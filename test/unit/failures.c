/*
 * Fails each allocation of the core in turn, and then its questions about interrupts. The call must
 * report just that, leak nothing, and give the same answer as ever when it is made again.
 */
#include "support/entry_points.h"

typedef struct Outcome
{
	Status status;
	Tensor result;
} Outcome;

typedef struct Sabotage
{
	const char *name;
	long *countdown;
	Status status;
} Sabotage;

/* The last is long enough for loops that ask only now and then. */
static const Shape shapes[] = {{0},			{1, {0}},	  {1, {7}},		  {2, {3, 0}},
							   {2, {5, 5}}, {2, {70, 3}}, {3, {2, 3, 3}}, {2, {2, 9000}}};
static const DType dtypes[] = {DT_b8, DT_i16, DT_u64, DT_f16, DT_f32, DT_f64};

static Host host;

static Outcome
call(Context *cx, const EntryPoint *entry, Sample *sample)
{
	Outcome outcome = {STATUS_NONE, {.dtype = DT_b8}};

	context_start(cx, &host);
	if (!entry->call(cx, entry, sample, &outcome.result))
	{
		check(cx->error.status != STATUS_NONE, "%s failed without an error", entry->name);
		outcome.status = cx->error.status;
	}
	return outcome;
}

static bool
is_same(const Outcome *got, const Outcome *expected)
{
	return got->status == expected->status &&
		   (got->status != STATUS_NONE ||
			distance_in_ulps(&got->result, &expected->result, 0) == 0);
}

/* Whether the call got as far as the step that was to fail. */
static bool
sabotage_step(const Sabotage *sabotage, long step, const EntryPoint *entry, Sample *sample,
			  const Outcome *expected)
{
	Context cx;
	long blocks = live_blocks;

	*sabotage->countdown = step;

	Outcome got = call(&cx, entry, sample);
	bool reached = *sabotage->countdown == 0;
	bool reported = !reached || got.status == sabotage->status;

	*sabotage->countdown = 0;
	context_release(&cx, 0);
	got = call(&cx, entry, sample);

	bool recovered = is_same(&got, expected);

	context_release(&cx, 0);
	sample_forget(&host, sample);
	check(reported && recovered && live_blocks == blocks, "%s on %s%s, %s %ld: %s", entry->name,
		  dtype_name(sample->tensor.dtype), shape_text(&sample->tensor.shape).text, sabotage->name,
		  step,
		  !reported	   ? "not reported"
		  : !recovered ? "the next call differs"
					   : "a leak");
	return reached;
}

static void
sabotage_entry(const Sabotage *sabotage, const EntryPoint *entry)
{
	bool answered = false;

	for (int i = 0; i < COUNT_OF(shapes) * COUNT_OF(dtypes); i++)
	{
		const Shape *shape = &shapes[i / COUNT_OF(dtypes)];
		Context inputs;
		Context cx;

		/* Two dtypes are enough for the shape that takes the time. */
		if (shape_count(shape) > 1000 && i % 3 != 1)
			continue;
		context_start(&inputs, &host);

		Sample sample = sample_new(&inputs, dtypes[i % COUNT_OF(dtypes)], *shape);
		Outcome expected = call(&cx, entry, &sample);

		sample_forget(&host, &sample);
		answered |= expected.status == STATUS_NONE;
		/* A loop asks about interrupts on each turn, and its later turns are like its first. */
		for (long step = 1; sabotage_step(sabotage, step, entry, &sample, &expected);)
			step += step < 16 || sabotage->status == STATUS_MEMORY ? 1 : step / 2;
		context_release(&cx, 0);
		context_release(&inputs, 0);
	}
	check(answered, "%s refuses every sample", entry->name);
}

int
main(void)
{
	const Sabotage sabotages[] = {{"failed allocation", &fail_allocation_in, STATUS_MEMORY},
								  {"interrupt", &interrupt_in, STATUS_INTERRUPTED}};

	host = test_host();
	for (int i = 0; i < COUNT_OF(sabotages); i++)
	{
		for (const EntryPoint *entry = entry_points; entry->name != NULL; entry++)
			sabotage_entry(&sabotages[i], entry);
		end_test(sabotages[i].name);
	}
	return report_tests();
}
