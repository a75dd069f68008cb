/* Sorting elements into bins. */
#pragma once

#include "core/executor/stream.h"

/* As numpy.digitize: each element's place among edges that rise or fall. */
bool stream_bucketize(Context *cx, const Stream *stream, const Tensor *edges, Tensor *result);

/* Counts in equal bins from `low` to `high`, the last of which includes `high`. */
bool stream_histogram(Context *cx, const Stream *stream, i32 bins, f64 low, f64 high,
					  Tensor *result);
