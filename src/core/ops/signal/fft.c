/*
 * Planning and running a complex Fourier transform.
 *
 * A length with only small prime factors goes straight to the kernels. Any other goes through
 * Bluestein's algorithm, which turns the transform into a convolution of about twice the length.
 */
#include "core/ops/signal/fft.h"

#include "kernels/cache_line.h"

/* A plan of up to this size stays with its call site. */
#define MAX_KEPT_BYTES ((size_t) 128 << 20)
#define MAX_PLAN_BYTES ((size_t) 4 << 30)
/* No long plan takes this much. */
#define MAX_BYTES_PER_ELEMENT 1024
/* The lanes of the widest vector. A matrix whose sides are multiples of it wastes no lane. */
#define WIDEST ((size_t) 16)
/* Elements to work on between two questions about interrupts. */
#define PIECE ((size_t) 1 << 16)

static size_t
divide_up(size_t count, size_t unit)
{
	return (count + unit - 1) / unit;
}

static bool
has_only_small_factors(size_t length)
{
	for (size_t factor = 2; factor <= MAX_RADIX; factor++)
		while (length % factor == 0)
			length /= factor;
	return length == 1;
}

size_t
fft_fast_length(size_t least)
{
	size_t unit = least > 4 * WIDEST * WIDEST ? WIDEST * WIDEST : WIDEST;
	size_t best = SIZE_MAX;

	for (size_t fives = unit; fives < best; fives *= 5)
		for (size_t threes = fives; threes < best; threes *= 3)
		{
			size_t length = threes;

			while (length < least)
				length *= 2;
			best = LESSER(best, length);
		}
	return best;
}

/* The rows of the squarest matrix of this size. That must not depend on the instruction set. */
static size_t
choose_rows(size_t size)
{
	size_t unit = size % (WIDEST * WIDEST) == 0 ? WIDEST : 1;
	size_t rest = size / (unit * unit);
	size_t rows = (size_t) sqrt((f64) rest);

	while (rest % rows != 0)
		rows--;
	return rows * unit;
}

/* Hands out the parts of a plan's block. Without a block, it only adds up their sizes. */
typedef struct Arena
{
	char *block;
	size_t used;
} Arena;

static void *
take_bytes(Arena *arena, size_t bytes)
{
	void *part = arena->block != NULL ? arena->block + arena->used : NULL;

	arena->used += divide_up(bytes, CACHE_LINE) * CACHE_LINE;
	return part;
}

static ComplexArray
take_complex(Arena *arena, size_t bytes_of_part)
{
	void *re = take_bytes(arena, bytes_of_part);

	return (ComplexArray){re, take_bytes(arena, bytes_of_part)};
}

static void
lay_out(Fft *fft, Arena *arena)
{
	FourierSteps *steps = &fft->steps;
	size_t size = dtype_size(fft->dtype);
	size_t lanes = fft->loops->lanes;
	size_t rows = steps->first.length;
	size_t columns = steps->second.length;
	size_t strip_row = 2 * lanes * size;
	size_t middle = divide_up(rows, lanes) * divide_up(columns, lanes) * lanes * strip_row;

	fft->data = take_complex(arena, fft->size * size + FOURIER_SLACK);
	fft->table = take_complex(arena, (fft->length + 1) * size);
	fft->scratch = take_complex(arena, middle / 2 + size);
	steps->middle = fft->scratch.re;
	steps->twiddles = take_bytes(arena, divide_up(columns, lanes) * rows * strip_row);
	steps->work = take_bytes(arena, 2 * columns * strip_row);
	steps->first.roots = take_complex(arena, rows * size);
	steps->second.roots = take_complex(arena, columns * size);
	if (fft->size == fft->length)
		return;
	fft->chirp = take_complex(arena, fft->length * size);
	fft->chirp_filter = take_complex(arena, fft->size * size);
}

static void
plan_columns(ColumnPlan *plan, DType dtype)
{
	static const u8 radices[] = {4, 2, 3, 5, 7, 11, MAX_RADIX};
	size_t rest = plan->length;

	for (int i = 0; i < COUNT_OF(radices); i++)
		for (; rest % radices[i] == 0; rest /= radices[i])
			plan->radices[plan->pass_count++] = radices[i];
	for (size_t k = 0; k < plan->length; k++)
		complex_store(plan->roots, dtype, k, unit_root(k, plan->length));
}

static bool
make_twiddles(Context *cx, const Fft *fft)
{
	size_t lanes = fft->loops->lanes;
	size_t vector_bytes = lanes * dtype_size(fft->dtype);
	size_t columns = fft->steps.second.length;
	char *vectors = fft->steps.twiddles;
	RootTable roots;

	TRY(root_table_new(cx, fft->size, &roots));
	for (size_t first = 0; first < columns; first += lanes)
	{
		TRY(context_continue(cx));
		for (size_t row = 0; row < fft->steps.first.length; row++, vectors += 2 * vector_bytes)
			for (size_t lane = 0; lane < lanes; lane++)
				complex_store((ComplexArray){vectors, vectors + vector_bytes}, fft->dtype, lane,
							  root_table_at(&roots, row * LESSER(first + lane, columns - 1)));
	}
	return true;
}

bool
clear_elements(Context *cx, void *data, DType dtype, size_t begin, size_t end)
{
	size_t size = dtype_size(dtype);

	return begin >= end || context_clear(cx, (char *) data + begin * size, (end - begin) * size);
}

static bool
clear_data(Context *cx, const Fft *fft, size_t begin, size_t end)
{
	return clear_elements(cx, fft->data.re, fft->dtype, begin, end) &&
		   clear_elements(cx, fft->data.im, fft->dtype, begin, end);
}

/* The chirp is exp(-pi i k^2 / length). The filter is its conjugate, for negative k as well. */
static bool
make_chirp(Context *cx, const Fft *fft)
{
	size_t order = 2 * fft->length;
	size_t square = 0;
	RootTable roots;

	TRY(root_table_new(cx, order, &roots) && clear_data(cx, fft, fft->length, fft->size));
	for (size_t k = 0; k < fft->length; k++)
	{
		Complex chirp = root_table_at(&roots, square);
		Complex conjugate = {chirp.re, -chirp.im};

		TRY(context_continue_at(cx, k));
		complex_store(fft->chirp, fft->dtype, k, chirp);
		complex_store(fft->data, fft->dtype, k, conjugate);
		complex_store(fft->data, fft->dtype, k > 0 ? fft->size - k : 0, conjugate);
		square += 2 * k + 1;
		square -= square >= order ? order : 0;
	}
	return fft_make_filter(cx, fft, fft->chirp_filter);
}

static bool
make_tables(Context *cx, Fft *fft)
{
	size_t size = dtype_size(fft->dtype);
	int mark = cx->held_count;

	plan_columns(&fft->steps.first, fft->dtype);
	plan_columns(&fft->steps.second, fft->dtype);
	TRY(clear_data(cx, fft, fft->size, fft->size + FOURIER_SLACK / size));
	TRY(context_touch(cx, fft->steps.middle, 2 * fft->size * size) && make_twiddles(cx, fft));
	TRY(fft->size == fft->length || make_chirp(cx, fft));
	context_release(cx, mark);
	return true;
}

/* Fills in a plan's lengths, and gives the size of its block. */
static bool
measure_plan(Context *cx, DType dtype, size_t length, Fft *plan, size_t *bytes)
{
	Arena measure = {NULL, sizeof(Fft) + CACHE_LINE};

	ASSERT(length > 0 && (dtype == DT_f32 || dtype == DT_f64));
	*plan = (Fft){.dtype = dtype, .length = length, .loops = cx->host->kernels->fourier->of[dtype]};
	plan->size = has_only_small_factors(length) ? length : fft_fast_length(2 * length - 1);
	plan->steps.first.length = choose_rows(plan->size);
	plan->steps.second.length = plan->size / plan->steps.first.length;
	lay_out(plan, &measure);
	*bytes = measure.used;
	if (measure.used <= MAX_PLAN_BYTES)
		return true;
	error_set(cx, STATUS_LIMIT, "Fourier transform needs too much memory");
	/* The exact size depends on the instruction set. */
	error_detail(cx, "It needs over %zu GiB, and may use at most %zu GiB.", measure.used >> 30,
				 MAX_PLAN_BYTES >> 30);
	return FAIL_HINT(cx, "Work on shorter pieces, or on a length with small prime factors.");
}

bool
fft_check_length(Context *cx, DType dtype, size_t length)
{
	Fft plan;
	size_t bytes = 0;

	return length <= MAX_PLAN_BYTES / MAX_BYTES_PER_ELEMENT ||
		   measure_plan(cx, dtype, length, &plan, &bytes);
}

static __attribute__((noinline)) bool
make_plan(Context *cx, KeptMemory *kept, DType dtype, size_t length, Fft **fft)
{
	Fft plan;
	size_t bytes = 0;

	TRY(measure_plan(cx, dtype, length, &plan, &bytes));

	bool keeps = bytes <= MAX_KEPT_BYTES;

	if (kept->block != NULL)
		cx->host->release(kept->block);
	kept->block = NULL;
	*fft = keeps ? context_allocate_in(cx, kept->pool, bytes) : context_allocate(cx, bytes);
	TRY(*fft != NULL);
	**fft = plan;
	lay_out(*fft, &(Arena){line_start(*fft + 1), 0});

	bool is_made = make_tables(cx, *fft);

	if (keeps && is_made)
		kept->block = *fft;
	else if (keeps)
		cx->host->release(*fft);
	return is_made;
}

bool
fft_open(Context *cx, KeptMemory *kept, DType dtype, size_t length, Fft **fft)
{
	*fft = kept->block;
	if (*fft != NULL && (*fft)->length == length &&
		(*fft)->loops == cx->host->kernels->fourier->of[dtype])
		return true;
	return make_plan(cx, kept, dtype, length, fft);
}

static bool
run_steps(Context *cx, const Fft *fft, ComplexArray data)
{
	const FourierSteps *steps = &fft->steps;
	/* A division takes as long as a tenth of a short transform, and the lanes are a power of 2. */
	int lane_bits = __builtin_ctzl(fft->loops->lanes);
	size_t first_strips = ((steps->second.length - 1) >> lane_bits) + 1;
	size_t second_strips = ((steps->first.length - 1) >> lane_bits) + 1;
	size_t at_once = fft->size <= PIECE ? first_strips : 1;

	for (size_t strip = 0; strip < first_strips; strip += at_once)
	{
		TRY(context_continue(cx));
		fft->loops->first_step(steps, data, strip, strip + at_once);
	}
	at_once = fft->size <= PIECE ? second_strips : 1;
	for (size_t strip = second_strips; strip > 0; strip -= at_once)
	{
		TRY(strip == second_strips || context_continue(cx));
		fft->loops->second_step(steps, data, strip - at_once, strip);
	}
	return true;
}

static ComplexArray
swap_parts(ComplexArray array)
{
	return (ComplexArray){array.im, array.re};
}

static bool
multiply_data(Context *cx, const Fft *fft, ComplexArray factors, size_t count)
{
	return fft_loop(cx, fft->loops->multiply,
					&(ComplexJob){.out = fft->data, .a = fft->data, .b = factors}, count);
}

bool
fft_make_filter(Context *cx, const Fft *fft, ComplexArray filter)
{
	ComplexJob re = {.out = filter, .a = fft->data, .divisor = (f64) fft->size};
	ComplexJob im = {.out = swap_parts(filter), .a = swap_parts(fft->data), .divisor = re.divisor};

	return run_steps(cx, fft, fft->data) && fft_loop(cx, fft->loops->divide, &re, fft->size) &&
		   fft_loop(cx, fft->loops->divide, &im, fft->size);
}

/* With the real and imaginary parts swapped, the forward transform is the inverse one. */
bool
fft_apply_filter(Context *cx, const Fft *fft, ComplexArray filter)
{
	return run_steps(cx, fft, fft->data) && multiply_data(cx, fft, filter, fft->size) &&
		   run_steps(cx, fft, swap_parts(fft->data));
}

bool
fft_forward(Context *cx, const Fft *fft)
{
	if (fft->size == fft->length)
		return run_steps(cx, fft, fft->data);
	return multiply_data(cx, fft, fft->chirp, fft->length) &&
		   clear_data(cx, fft, fft->length, fft->size) &&
		   fft_apply_filter(cx, fft, fft->chirp_filter) &&
		   multiply_data(cx, fft, fft->chirp, fft->length);
}
