/* The function that stands in for a fused tree of calls. */
#pragma once

#include "pg/call.h"

#include "core/executor/stream.h"

#include "nodes/primnodes.h"

/*
 * Marks a call of tensor_fused() that is the first argument of a function that reads it with
 * stream_arg(). The call then leaves its last pass for that function to run. The parser never gives
 * a call of ours this format, so such a result cannot end up anywhere else.
 */
#define FORMAT_STREAMED COERCE_SQL_SYNTAX

/* The first argument of a function that is declared with STREAMED in the install script. */
const Stream *stream_arg(Context *cx, FunctionCallInfo fcinfo, Stream *storage);
