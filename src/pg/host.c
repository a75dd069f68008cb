/* What the core gets from a backend: memory, interrupt checks and the float printer. */
#include "pg/call.h"
#include "pg/interrupts.h"
#include "pg/settings.h"

#include "common/shortest_dec.h"
#include "utils/memutils.h"

#include <sys/mman.h>

#define HUGE_PAGE ((size_t) 2 << 20)

static void *
backend_allocate(void *pool, size_t bytes)
{
	if (bytes > MaxAllocHugeSize)
		return NULL;

	char *block = MemoryContextAllocExtended(pool != NULL ? pool : CurrentMemoryContext, bytes,
											 MCXT_ALLOC_HUGE | MCXT_ALLOC_NO_OOM);

#ifdef MADV_HUGEPAGE
	/* Faulting in a large result 4 kB at a time takes longer than computing it. */
	if (unlikely(bytes >= 2 * HUGE_PAGE) && block != NULL)
	{
		size_t skipped = -(uintptr_t) block % HUGE_PAGE;

		(void) madvise(block + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
	}
#endif
	return block;
}

Host backend_host = {
	.allocate = backend_allocate,
	.release = pfree,
	.interrupted = interrupts_stop_call,
	.print_f32 = float_to_shortest_decimal_bufn,
	.print_f64 = double_to_shortest_decimal_bufn,
	.lapack_limit = DEFAULT_LAPACK_LIMIT,
};
