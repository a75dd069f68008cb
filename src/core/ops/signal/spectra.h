/* The Fourier transform along an axis. It has two results, so it is not an operator. */
#pragma once

#include "core/graph/operator.h"

/* The plan stays in `kept`, for the next call. */
bool tensor_rfft(Context *cx, KeptMemory *kept, const Tensor *source, i32 axis, Tensor *re,
				 Tensor *im);
