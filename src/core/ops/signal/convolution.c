/* Convolving lines with a kernel: by direct sums for few taps, and by the FFT for many. */
#include "core/ops/signal/convolution.h"

#include "core/ops/signal/convolver.h"
#include "core/product/exact.h"

#define MAX_DIRECT_TAPS 256
/* A block of the FFT is this many times as long as the taps. */
#define BLOCK_TO_TAPS 4
/*
 * An output of the FFT is off by less than 2^-44 of the product of the norms of its inputs. So it
 * rounds to the right integer if that product stays this factor below 2^53.
 */
#define FFT_ROUNDING_MARGIN ((size_t) 1 << 11)

static bool
convolve_exactly(const Convolver *job, size_t first, size_t count)
{
	size_t work = 0;

	for (size_t output = first; output < first + count; output++)
	{
		TapRange used = taps_in_use(job, output, 1);
		IntegerLine taps = {sequence_at(&job->taps, used.begin), job->taps.dtype, 1};
		IntegerLine samples = {sequence_at(&job->signal, output - used.begin), job->signal.dtype,
							   -1};

		TRY(exact_dot(job->cx, "convolution", &taps, &samples, used.end - used.begin, &work,
					  output_at(job, output)));
	}
	return true;
}

static size_t
block_length(size_t taps, size_t count)
{
	return fft_fast_length(LESSER(BLOCK_TO_TAPS * taps, count / 2 + taps));
}

bool
convolution_check_size(Context *cx, size_t taps, size_t count)
{
	return taps <= MAX_DIRECT_TAPS || fft_check_length(cx, DT_f64, block_length(taps, count));
}

/* Sets `computed` and `fft`. Integers go through floats only where that is sure to be exact. */
static bool
choose_method(Convolver *job, KeptMemory *kept, const Convolution *convolution)
{
	size_t taps = job->taps.length;
	bool is_integer = job->out_dtype == DT_i64;
	DType rounded = DT_f64;

	job->computed = taps <= MAX_DIRECT_TAPS ? dtype_computed_in(job->out_dtype) : DT_f64;
	TRY(!is_integer ||
		exact_dtype(job->cx, convolution->lines, convolution->kernel, taps, &job->computed));
	if (taps <= MAX_DIRECT_TAPS)
		return true;

	size_t length = block_length(taps, convolution->count);

	TRY(!is_integer || exact_dtype(job->cx, convolution->lines, convolution->kernel,
								   2 * length * FFT_ROUNDING_MARGIN, &rounded));
	return rounded == DT_i64 || fft_open(job->cx, kept, DT_f64, length, &job->fft);
}

static bool
uses_fft(const Convolver *job)
{
	return job->fft != NULL && job->taps_are_finite;
}

bool
convolve_lines(Context *cx, KeptMemory *kept, const Convolution *convolution)
{
	const Tensor *kernel = convolution->kernel;
	size_t count = convolution->count;
	bool lines_are_taps = convolution->line_length < kernel->count;
	Convolver job = {.cx = cx,
					 .out_dtype = convolution->result->dtype,
					 .first = convolution->first,
					 .taps_are_finite = true};
	Sequence *line = lines_are_taps ? &job.taps : &job.signal;

	ASSERT(convolution->line_length > 0 && kernel->count > 0);
	ASSERT(job.first + count < convolution->line_length + kernel->count);
	*line = (Sequence){NULL, convolution->lines->dtype, convolution->line_length};
	*(lines_are_taps ? &job.signal : &job.taps) =
		(Sequence){kernel->data, kernel->dtype, kernel->count};
	TRY(choose_method(&job, kept, convolution));

	/* With floats, the FFT leaves some outputs to direct sums. */
	bool sums_directly = job.out_dtype != DT_i64 || (job.fft == NULL && job.computed != DT_i64);

	TRY(!sums_directly || allocate_direct_sums(&job, count));
	for (size_t i = 0; i * count < convolution->result->count; i++)
	{
		line->data = tensor_at(convolution->lines, i * line->length);
		job.out = tensor_at(convolution->result, i * count);
		if (i == 0 || lines_are_taps)
			TRY((!sums_directly || reverse_taps(&job)) && (!uses_fft(&job) || make_filter(&job)));
		if (uses_fft(&job))
			TRY(convolve_by_fft(&job, job.first, count));
		else if (sums_directly)
			TRY(convolve_directly(&job, job.first, count));
		else
			TRY(context_continue(cx) && convolve_exactly(&job, job.first, count));
	}
	return true;
}
