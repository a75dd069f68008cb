/* Whole operands in device memory. One that repeats between calls is cached while there is room. */
#pragma once

#include "gpu/device.h"

typedef struct Array
{
	const void *data;
	DType dtype;
	size_t count;
	u64 identity;
} Array;

/* Starts a call: marks every block as unused, and evicts until the cache fits the budget. */
void resident_start(const GpuCall *call);

/* Sets `address` to the array on the device as `dtype`, or to NULL if there is no room for it. */
GpuOutcome resident_place(GpuCall *call, const Array *array, DType dtype, const void **address);

/* Whether an array is long enough to be pinned in place, which is quicker than staging it. */
bool resident_pins_in_place(const Array *array, DType dtype);

size_t resident_bytes(void);
void resident_free_all(void);
