/* The Fourier transform of one line of real samples, and its inverse. */
#include "core/ops/signal/real_fft.h"

#include "core/base/convert.h"

static bool
make_roots(Context *cx, const RealFft *plan)
{
	Fft *fft = plan->fft;
	RootTable roots;

	TRY(root_table_new(cx, plan->length, &roots));
	for (size_t k = 0; k < fft->length; k++)
	{
		TRY(context_continue_at(cx, k));
		complex_store(fft->table, fft->dtype, k, root_table_at(&roots, k));
	}
	fft->has_table = true;
	return true;
}

static size_t
complex_length(size_t length)
{
	return length % 2 == 0 ? length / 2 : length;
}

bool
real_fft_check_length(Context *cx, DType dtype, size_t length)
{
	return fft_check_length(cx, dtype, complex_length(length));
}

bool
real_fft_open(Context *cx, KeptMemory *kept, DType dtype, size_t length, RealFft *plan)
{
	plan->length = length;
	TRY(fft_open(cx, kept, dtype, complex_length(length), &plan->fft));
	return length % 2 == 1 || plan->fft->has_table || make_roots(cx, plan);
}

static bool
untangle(Context *cx, const Fft *fft, ComplexArray out, ComplexArray in)
{
	return fft_loop(cx, fft->loops->untangle,
					&(ComplexJob){.out = out, .a = in, .b = fft->table, .length = fft->length},
					fft->length);
}

static bool
forward_even(Context *cx, const Fft *fft, const void *samples, DType dtype, ComplexArray spectrum)
{
	ComplexJob pairs = {.out = fft->data, .a = {(void *) samples, NULL}};

	/* The two parts of the scratch array are adjacent, so all the samples fit there. */
	if (dtype != fft->dtype)
	{
		pairs.a = fft->scratch;
		TRY(convert_elements(cx, pairs.a.re, fft->dtype, samples, dtype, 2 * fft->length,
							 CAST_ROUND));
	}
	TRY(fft_loop(cx, fft->loops->split_pairs, &pairs, fft->length) && fft_forward(cx, fft));

	/* Its parts are the sums of the even and of the odd samples. */
	Complex sums = complex_load(fft->data, fft->dtype, 0);

	complex_store(fft->data, fft->dtype, fft->length, sums);
	TRY(untangle(cx, fft, spectrum, fft->data));
	complex_store(spectrum, fft->dtype, 0, (Complex){sums.re + sums.im, 0});
	complex_store(spectrum, fft->dtype, fft->length, (Complex){sums.re - sums.im, 0});
	return true;
}

/* Sets a bin's imaginary part to 0, and multiplies its real part by `factor`. */
static void
make_real(const Fft *fft, ComplexArray bins, size_t bin, f64 factor)
{
	Complex value = {complex_load(bins, fft->dtype, bin).re * factor, 0};

	complex_store(bins, fft->dtype, bin, value);
}

static bool
forward_odd(Context *cx, const Fft *fft, const void *samples, DType dtype, ComplexArray spectrum)
{
	size_t bytes = spectrum_bins(fft->length) * dtype_size(fft->dtype);

	TRY(convert_elements(cx, fft->data.re, fft->dtype, samples, dtype, fft->length, CAST_ROUND));
	TRY(clear_elements(cx, fft->data.im, fft->dtype, 0, fft->length) && fft_forward(cx, fft));
	make_real(fft, fft->data, 0, 1);
	return context_copy(cx, spectrum.re, fft->data.re, bytes) &&
		   context_copy(cx, spectrum.im, fft->data.im, bytes);
}

bool
real_fft_forward(Context *cx, const RealFft *plan, const void *samples, DType dtype,
				 ComplexArray spectrum)
{
	return (plan->length % 2 == 0 ? forward_even : forward_odd)(cx, plan->fft, samples, dtype,
																spectrum);
}

bool
real_fft_power(Context *cx, const RealFft *plan, const void *samples, DType dtype, void *power)
{
	const Fft *fft = plan->fft;

	return real_fft_forward(cx, plan, samples, dtype, fft->scratch) &&
		   fft_loop(cx, fft->loops->power, &(ComplexJob){.out = {power, NULL}, .a = fft->scratch},
					spectrum_bins(plan->length));
}

/* Writes the conjugates of the bins, and zeros after them up to `length`. */
static bool
load_conjugates(Context *cx, const RealFft *plan, const GivenSpectrum *spectrum, ComplexArray out,
				size_t length)
{
	DType dtype = plan->fft->dtype;
	size_t count = LESSER(spectrum->count, spectrum_bins(plan->length));
	ComplexJob negation = {.out = {out.im, NULL}, .a = {out.im, NULL}, .divisor = -1};

	TRY(convert_elements(cx, out.re, dtype, spectrum->bins.re, spectrum->re_dtype, count,
						 CAST_ROUND));
	TRY(convert_elements(cx, out.im, dtype, spectrum->bins.im, spectrum->im_dtype, count,
						 CAST_ROUND));
	return fft_loop(cx, plan->fft->loops->divide, &negation, count) &&
		   clear_elements(cx, out.re, dtype, count, length) &&
		   clear_elements(cx, out.im, dtype, count, length);
}

/* The inverse transform is the conjugate of the forward transform of the conjugates. */
bool
real_fft_inverse(Context *cx, const RealFft *plan, const GivenSpectrum *spectrum, void *samples)
{
	const Fft *fft = plan->fft;
	ComplexJob scaling = {
		.out = {samples, NULL}, .a = fft->data, .divisor = (f64) plan->length / 2};

	if (plan->length % 2 == 1)
	{
		/* Each bin but the first also stands for its mirror image, and so counts twice. */
		TRY(load_conjugates(cx, plan, spectrum, fft->data, fft->length));
		make_real(fft, fft->data, 0, 0.5);
		return fft_forward(cx, fft) && fft_loop(cx, fft->loops->divide, &scaling, fft->length);
	}
	TRY(load_conjugates(cx, plan, spectrum, fft->scratch, fft->length + 1));
	make_real(fft, fft->scratch, 0, 1);
	make_real(fft, fft->scratch, fft->length, 1);
	/* On conjugates, untangling undoes itself. */
	return untangle(cx, fft, fft->data, fft->scratch) && fft_forward(cx, fft) &&
		   fft_loop(cx, fft->loops->join_conjugate_pairs, &scaling, fft->length);
}
