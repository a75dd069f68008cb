/* libFuzzer's entry points, the seeds, and the rules that hold for every parser. */
#include "fuzz/fuzz.h"

#include "core/formats/binary.h"
#include "core/formats/npy.h"
#include "core/formats/text.h"

#include <stdio.h>
#include <stdlib.h>

/* A short input can rightly ask for 512 MiB or for minutes, which would stall the search. */
#define LARGEST_BLOCK ((size_t) 1 << 20)
#define MOST_INTERRUPT_CHECKS 500

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

static Host host;

static void *
allocate_small(void *pool, size_t bytes)
{
	return bytes > LARGEST_BLOCK ? NULL : test_host().allocate(pool, bytes);
}

void
fail_rule(const char *rule, const char *file, int line)
{
	(void) fprintf(stderr, "%s:%d: this does not hold: %s\n", file, line, rule);
	abort();
}

bool
is_starved(const Context *cx)
{
	return cx->error.status == STATUS_MEMORY || cx->error.status == STATUS_INTERRUPTED;
}

/* Other bytes could be invalid in the database's encoding. */
static bool
is_printable(const char *text)
{
	for (; *text != '\0'; text++)
		TRY(*text >= ' ' && *text <= '~');
	return true;
}

static bool
run_input(const u8 *data, size_t size)
{
	Context cx;
	long blocks = live_blocks;

	context_start(&cx, &host);
	interrupt_in = MOST_INTERRUPT_CHECKS;

	bool parsed = fuzz_input(&cx, data, size);

	if (!parsed)
	{
		INSIST(cx.error.status != STATUS_NONE && cx.error.message[0] != '\0');
		INSIST(is_printable(cx.error.message) && is_printable(cx.error.detail) &&
			   is_printable(cx.error.hint));
	}
	interrupt_in = 0;
	context_release(&cx, 0);
	INSIST(live_blocks == blocks);
	return parsed;
}

int
LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	(void) run_input(data, size);
	return 0;
}

int
LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
	Context cx;

	host = test_host();
	context_start(&cx, &host);
	host.allocate = allocate_small;
	if (getenv("FUZZ_SEEDS") != NULL)
		INSIST(fuzz_seeds(&cx));
	context_release(&cx, 0);
	return 0;
}

void
add_seed(const void *data, size_t size)
{
	static int count;
	char path[4096];

	(void) snprintf(path, sizeof(path), "%s/seed-%d", getenv("FUZZ_SEEDS"), ++count);

	FILE *file = fopen(path, "wb");

	INSIST(file != NULL && fwrite(data, 1, size, file) == size && fclose(file) == 0);
	if (!run_input(data, size))
		fail_rule("a seed parses", path, 0);
}

void
add_text_seeds(const char *const *texts, int count)
{
	for (int i = 0; i < count; i++)
		add_seed(texts[i], strlen(texts[i]));
}

bool
for_sample_tensors(Context *cx, bool (*add)(Context *cx, const Tensor *tensor))
{
	static const Shape shapes[] = {{0},
								   {1, {5}},
								   {2, {0, 3}},
								   {3, {2, 1, 3}},
								   {16, {1, 1, 1, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2}}};
	int mark = cx->held_count;

	for (int dtype = 0; dtype < DTYPE_COUNT; dtype++)
		for (int i = 0; i < COUNT_OF(shapes); i++)
		{
			Tensor sample = random_operand(cx, (DType) dtype, shapes[i], VALUES_ANY).tensor;

			TRY(add(cx, &sample));
			context_release(cx, mark);
		}
	return true;
}

bool
same_bits(const Tensor *a, const Tensor *b)
{
	return a->dtype == b->dtype && shape_equal(&a->shape, &b->shape) && a->count == b->count &&
		   memcmp(a->data, b->data, tensor_bytes(a)) == 0;
}

static bool
round_trip_npy(Context *cx, const Tensor *tensor)
{
	NpyFile npy;
	Tensor back;
	u8 *file = NULL;

	MUST(npy_write(cx, tensor, &npy));

	size_t size = npy.header_size + tensor_bytes(&npy.tensor);

	MUST(ALLOCATE(cx, file, size));
	memcpy(file, npy.header, npy.header_size);
	memcpy(file + npy.header_size, npy.tensor.data, tensor_bytes(&npy.tensor));
	MUST(npy_read(cx, file, size, &back));
	INSIST(same_bits(&back, tensor));
	return true;
}

bool
round_trip(Context *cx, const Tensor *tensor)
{
	Tensor back;
	u8 *bytes = NULL;
	char *text = NULL;
	size_t length = 0;
	int mark = cx->held_count;

	MUST(tensor_open(cx, tensor->stored, HEADER_BYTES(tensor->shape.rank) + tensor_bytes(tensor),
					 &back));
	INSIST(same_bits(&back, tensor));

	MUST(ALLOCATE(cx, bytes, binary_size(tensor)) && binary_write(cx, tensor, bytes));
	MUST(binary_read(cx, bytes, binary_size(tensor), &back));
	INSIST(same_bits(&back, tensor));

	MUST(text_write(cx, tensor, TEXT_LITERAL, &text, &length));
	MUST(text_read(cx, text, length, &back));
	INSIST(length == strlen(text) && distance_in_ulps(&back, tensor, 0) == 0);

	/* npy has no bfloat16. */
	if (tensor->dtype != DT_bf16)
		TRY(round_trip_npy(cx, tensor));
	context_release(cx, mark);
	return true;
}
