/* The core alone, for the benchmarks to call through ctypes. It gives seconds, or -1. */
#include "support/support.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED double bench_program(const char *program, int count, const int *dtypes, const int *ranks,
							  const int32_t *const *shapes, const void *const *data, void *result);

static Tensor
borrowed(int dtype, int rank, const int32_t *lengths, const void *data)
{
	Tensor tensor = {.dtype = (DType) dtype, .shape.rank = rank, .data = (void *) data};

	memcpy(tensor.shape.lengths, lengths, sizeof(i32) * (size_t) rank);
	tensor.count = shape_count(&tensor.shape);
	return tensor;
}

/* Freeing the result is timed, as it is for NumPy; copying it out is not. */
static double
finish(Context *cx, bool worked, double start, const Tensor *made, void *result)
{
	double elapsed = seconds_now() - start;

	if (worked && result != NULL)
		memcpy(result, made->data, tensor_bytes(made));
	start = seconds_now();
	context_release(cx, 0);
	return worked ? elapsed + seconds_now() - start : -1;
}

double
bench_program(const char *program, int count, const int *dtypes, const int *ranks,
			  const int32_t *const *shapes, const void *const *data, void *result)
{
	Host host = test_host();
	Operand inputs[MAX_ARGUMENTS];
	Context cx;
	Tensor made;

	context_start(&cx, &host);
	for (int i = 0; i < count; i++)
		inputs[i] = (Operand){.kind = OPERAND_TENSOR,
							  .tensor = borrowed(dtypes[i], ranks[i], shapes[i], data[i])};

	double start = seconds_now();

	return finish(&cx, evaluate_text(&cx, program, inputs, count, &made), start, &made, result);
}
