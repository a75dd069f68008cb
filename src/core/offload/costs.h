/*
 * Estimates of what running on the GPU saves. An estimate counts bytes, work and launches, and each
 * has a price. None comes from a clock.
 */
#pragma once

#include "kernels/kernels.h"
#include "scalar/gpu_table.h"

/* Opening a device takes about this long, and is paid for once. */
#define GPU_START_NANOSECONDS 4e8

/*
 * The nanoseconds that one of each saves. The script in `make gpu-bundle` prints them, refitted for
 * its machine. These are from the one that docs/gpu.md describes.
 */
#define PRICE_TABLE(X)                                                                         \
	/* A launch and its two copies, however little they carry. */                              \
	X(PASS_CALL, -24000)                                                                       \
	X(PRODUCT_CALL, -30000)                                                                    \
	/* One more launch in a chain. This one is an estimate. */                                 \
	X(CHAINED_LAUNCH, -6000)                                                                   \
	/* Staging and sending a byte, beyond what the CPU would spend on reading it. */           \
	X(BYTE_MOVED, -0.075)                                                                      \
	/* The CPU's reading of a byte that the device keeps, within its L2 cache and past it. */  \
	X(BYTE_CACHED, 0.02)                                                                       \
	X(BYTE_UNCACHED, 0.05)                                                                     \
	/* With AVX-512, for float32: a unit of the operation table's cost, and a multiply-add. */ \
	X(OPERATION, 0.075)                                                                        \
	X(MULTIPLY, 0.0165)

#define PRICE_NAME(name, price) PER_##name,
typedef enum Price
{
	PRICE_TABLE(PRICE_NAME) PRICE_COUNT
} Price;

typedef struct Estimate
{
	f64 counts[PRICE_COUNT];
} Estimate;

/* In nanoseconds; negative if the GPU loses. */
f64 estimated_saving(const Estimate *estimate);

Estimate estimate_pass(const Kernels *kernels, const Pass *pass);
Estimate estimate_reduction(const Kernels *kernels, const Pass *pass, const GpuReduction *how);
Estimate estimate_product(const Kernels *kernels, const Product *product);
Estimate estimate_chain(const Kernels *kernels, const GpuChain *chain);
