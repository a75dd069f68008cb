/*
 * All that the core and the GPU library know of each other. The library exports one GpuTable.
 *
 * It moves bytes and launches kernels. Reading an operand on the host is left to the core, through
 * the callbacks, so that broadcasting and conversion are written once.
 */
#pragma once

#include "scalar/product_layout.h"

#define GPU_TABLE_SYMBOL "tensor_gpu_table"
/* Raise this when a struct here, in pass.h or in product_layout.h changes. */
#define GPU_TABLE_VERSION (2000 + OPERATION_COUNT)

/* The device keeps a few operands between calls, and this many whose identity has this bit. */
#define GPU_ROW_BLOCKS 1024
#define GPU_ROW_BLOCK_BIT ((u64) 1 << 63)

typedef enum GpuOutcome
{
	GPU_DONE,
	GPU_FAULT,	   /* some element is an error; the CPU finds which */
	GPU_STOPPED,   /* a callback returned false */
	GPU_TOO_LARGE, /* a chain does not fit the device at once; its steps may */
	GPU_NO_MEMORY,
	GPU_FAILED, /* this call failed, but another may work */
	GPU_LOST	/* none will */
} GpuOutcome;

typedef struct GpuCall
{
	/* The most device memory to hold, beyond what the CUDA context and cuBLAS take. */
	size_t budget;

	bool (*proceed)(struct GpuCall *call);
	bool (*convert)(struct GpuCall *call, void *out, DType to, const void *in, DType from,
					size_t count);
	/* What a load holds at positions [start, start + count) of its pass. */
	void (*read_load)(struct GpuCall *call, const Load *load, size_t start, size_t count,
					  void *out);
	/* A tile's lines end to end, in the dtype computed in. */
	bool (*pack_tile)(struct GpuCall *call, const Factor *factor, const Tile *tile, void *out);
	bool (*finish_tile)(struct GpuCall *call, const Tile *tile, const void *packed);

	u64 bytes_in;
	u64 bytes_out;
	/* The device's name after open(); why, after a failure. */
	char message[256];
} GpuCall;

typedef enum GpuFold
{
	GPU_SUM,
	GPU_MIN, /* NaN spreads */
	GPU_MAX
} GpuFold;

/* Folds the middle axis of a float pass's result, seen from `start` as [outer, length, inner]. */
typedef struct GpuReduction
{
	GpuFold fold;
	size_t outer;
	size_t length;
	size_t inner;
	size_t start;
} GpuReduction;

#define MAX_CHAIN_VALUES 64

/* A value for each row of a batch: the result of a product or of a pass, or else an input. */
typedef struct GpuValue
{
	/* Its place on the host. A later product or pass that reads from there reads this value. */
	void *host;
	size_t row_bytes;
	/* Each row of `a` is a row of the batch, and all share `b`. */
	const Product *product;
	const Pass *pass;
	/* Whether it is copied to the host. Any other result stays on the device. */
	bool is_output;
} GpuValue;

typedef struct GpuChain
{
	size_t rows;
	int value_count;
	const GpuValue *values;
} GpuChain;

/* The last value before `reader` that has this place on the host, or -1. */
SCALAR int
chain_find(const GpuChain *chain, int reader, const void *host)
{
	int value = reader - 1;

	while (value >= 0 && chain->values[value].host != host)
		value--;
	return value;
}

/* However a call ends, the device is idle and holds only its buffers and cache. */
typedef struct GpuTable
{
	int version;
	GpuOutcome (*open)(GpuCall *call, int device);
	void (*close)(void);
	size_t (*bytes_held)(void);
	GpuOutcome (*run_pass)(GpuCall *call, const Pass *pass, void *out);
	GpuOutcome (*reduce_pass)(GpuCall *call, const Pass *pass, const GpuReduction *how, f64 *out);
	GpuOutcome (*multiply)(GpuCall *call, const Product *product);
	GpuOutcome (*run_chain)(GpuCall *call, const GpuChain *chain);
} GpuTable;
