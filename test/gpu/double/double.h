/* What the parts of the stand-in for CUDA share. */
#pragma once

#include "gpu/double/control.h"
#include "gpu/kernels.h"

#include <cuda_runtime_api.h>

/* Counts a call, and gives the error that it is to fail with, if any. */
cudaError_t double_enter(cudaError_t failure);
/* Aborts: this is a fault in the code under test. */
__attribute__((noreturn)) void double_misuse(const char *what);
void double_check_range(const void *address, size_t bytes, bool on_device);

/* Holds work back until its stream is waited for. The argument is copied. */
void double_enqueue(cudaStream_t stream, void (*work)(const void *), const void *argument,
					size_t size);

typedef struct Launch
{
	void (*kernel)(KernelArguments);
	unsigned blocks;
	unsigned threads;
	KernelArguments arguments;
} Launch;

void double_run_kernel(const void *launch);
