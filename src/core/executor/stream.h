/*
 * A tensor to be read in row-major order, whether it lies in memory or is the last pass of an
 * expression. Reading the second kind needs no temporary of the tensor's size.
 */
#pragma once

#include "core/graph/operator.h"

/* The most elements in one read. */
#define STREAM_BLOCK 2048

typedef struct Stream
{
	/* Its data is not there if `runner` is set. */
	const Tensor *tensor;
	struct Runner *runner;
} Stream;

/* The first argument of a reduction. In a batch, the stream's tensor is kept in `batch`. */
static inline Stream
call_stream(const Call *call, Tensor *batch)
{
	if (call->rows == 0)
		return (Stream){&call->args[0]->tensor, call->source};
	*batch = call_tensor(call, 0);
	return (Stream){batch, call->source};
}

/*
 * Points `data` at elements [start, start + count), which may be read in any order and more than
 * once. `buffer` has room for `count` elements and is used if they have to be computed.
 */
bool stream_read(Context *cx, const Stream *stream, size_t start, size_t count, void *buffer,
				 const void **data);

/* The whole tensor in memory. */
bool stream_build(Context *cx, const Stream *stream, Tensor *result);
