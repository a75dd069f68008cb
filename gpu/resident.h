/* Whole operands on the device: for one call, or for as long as they repeat and there is room. */
#pragma once

#include "gpu/device.h"

typedef struct Array
{
	const void *data;
	DType dtype;
	size_t count;
	u64 identity;
} Array;

/* Starts a call: nothing is in use, and what is kept fits the budget. */
void resident_start(const GpuCall *call);

/* Sets `address` to the array on the device as `dtype`, or to NULL if there is no room for it. */
GpuOutcome resident_place(GpuCall *call, const Array *array, DType dtype, const void **address);

/* Whether an array is long enough to be pinned where it lies, which is quicker than staging it. */
bool resident_goes_direct(const Array *array, DType dtype);

size_t resident_bytes(void);
void resident_free_all(void);
