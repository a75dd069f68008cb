/* Roots of unity in float64, with the same bits on every processor. */
#pragma once

#include "core/base/context.h"

typedef struct Complex
{
	f64 re;
	f64 im;
} Complex;

/* exp(-2 pi i k / order), to within a rounding. */
Complex unit_root(size_t k, size_t order);

/* Gives any root of one order as the product of two, for a caller that needs most of them. */
typedef struct RootTable
{
	int fine_bits;
	Complex *fine;
	Complex *coarse;
} RootTable;

/* The Context holds the table. */
bool root_table_new(Context *cx, size_t order, RootTable *table);

/* `k` must be below the order. */
static inline Complex
root_table_at(const RootTable *table, size_t k)
{
	Complex coarse = table->coarse[k >> table->fine_bits];
	Complex fine = table->fine[k & (((size_t) 1 << table->fine_bits) - 1)];

	return (Complex){coarse.re * fine.re - coarse.im * fine.im,
					 coarse.re * fine.im + coarse.im * fine.re};
}
