/* Roots of unity in float64, with the same bits on every processor. */
#include "core/ops/signal/roots.h"

#include <sleef.h>

/* A short transform gets each root directly, so that 1, i and their negatives are exact. */
#define MIN_FINE_BITS 6

Complex
unit_root(size_t k, size_t order)
{
	/* Whole quarter turns come off in integers. What is left is small, and so is its rounding. */
	size_t quarters = (4 * k + order / 2) / order;
	f64 half_turns = (f64) ((i64) (4 * k) - (i64) (quarters * order)) / (f64) (2 * order);
	Complex root = {Sleef_cinz_cospid1_u05purec(half_turns),
					-Sleef_cinz_sinpid1_u05purec(half_turns)};

	for (size_t turned = 0; turned < quarters; turned++)
		root = (Complex){root.im, -root.re};
	return root;
}

bool
root_table_new(Context *cx, size_t order, RootTable *table)
{
	int bits = MIN_FINE_BITS;

	while (order >> (2 * bits) > 0)
		bits++;

	size_t fine_count = LESSER(order, (size_t) 1 << bits);
	size_t coarse_count = ((order - 1) >> bits) + 1;

	TRY(ALLOCATE(cx, table->fine, fine_count + coarse_count));
	table->fine_bits = bits;
	table->coarse = table->fine + fine_count;
	for (size_t k = 0; k < fine_count; k++)
		table->fine[k] = unit_root(k, order);
	for (size_t k = 0; k << bits < order; k++)
		table->coarse[k] = unit_root(k << bits, order);
	return true;
}
