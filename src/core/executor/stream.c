/* Reading a tensor that may not have been computed yet. */
#include "core/executor/stream.h"

#include "core/offload/offload.h"
#include "core/pass/runner.h"

bool
stream_read(Context *cx, const Stream *stream, size_t start, size_t count, void *buffer,
			const void **data)
{
	ASSERT(start + count <= stream->tensor->count);
	if (stream->runner == NULL)
	{
		*data = tensor_at(stream->tensor, start);
		return true;
	}
	*data = buffer;
	return runner_run(cx, stream->runner, start, count, buffer);
}

bool
stream_build(Context *cx, const Stream *stream, Tensor *result)
{
	*result = *stream->tensor;
	return stream->runner == NULL ||
		   (tensor_allocate(cx, result) && run_pass(cx, stream->runner, result->data));
}
