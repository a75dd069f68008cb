/* A host on malloc that can be made to fail. */
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>

#define PAGE ((size_t) 4096)

long live_blocks;
long fail_allocation_in;
long interrupt_in;

/* Like the server's allocator and NumPy's, it asks for huge pages for a large block. */
static void *
allocate(void *pool, size_t bytes)
{
	char *block = fail_allocation_in > 0 && --fail_allocation_in == 0 ? NULL : malloc(bytes);
	size_t skipped = -(uintptr_t) block % PAGE;

	if (block != NULL && bytes >= (size_t) 4 << 20)
		madvise(block + skipped, bytes - skipped, MADV_HUGEPAGE);
	live_blocks += block != NULL;
	return block;
}

static void
release(void *block)
{
	live_blocks--;
	free(block);
}

static bool
interrupted(void)
{
	return interrupt_in > 0 && --interrupt_in == 0;
}

/* Not the shortest digits, as the server's are, but enough to read back. */
static int
print_digits(double value, int digits, char *out)
{
	char text[32];
	int length = isfinite(value) ? snprintf(text, sizeof(text), "%.*g", digits, value)
								 : snprintf(text, sizeof(text), "%s",
											isnan(value) ? "NaN"
											: value > 0	 ? "Infinity"
														 : "-Infinity");

	memcpy(out, text, (size_t) length);
	return length;
}

static int
print_f32(float value, char *out)
{
	return print_digits(value, FLT_DECIMAL_DIG, out);
}

static int
print_f64(double value, char *out)
{
	return print_digits(value, DBL_DECIMAL_DIG, out);
}

Host
test_host(void)
{
	return (Host){allocate,		  release, interrupted, print_f32, print_f64,
				  kernels_best(), NULL,	   NULL,		100};
}

f64
seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (f64) now.tv_sec + (f64) now.tv_nsec * 1e-9;
}
