/* How tests steer and inspect the stand-in for CUDA. It is exported as `double_control`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/*
 * For a server, $CUDA_DOUBLE_FAILURE names a file that holds `fail_in` and `fatal` as two integers.
 * It is read when a connection first looks for a device.
 */
typedef struct DoubleControl
{
	/* If above 0, the call of that number fails; if `fatal`, so does every later one. */
	long fail_in;
	bool fatal;
	bool dead;
	size_t device_bytes;
	size_t pinned_bytes;
	int streams;
	int queued;
	/* Takes device memory, as another library in the same process would. */
	void *(*allocate_foreign)(size_t bytes);
	void (*free_foreign)(void *address);
} DoubleControl;
