/* Proving from a model's graph that a batch keeps its rows apart. This needs no server. */
#pragma once

#include "onnx/runtime/protobuf.h"

/*
 * Take rows of equal shapes, each with a first axis of length 1, on which the model would succeed.
 * If `keeps_rows_apart`, then a run on all of them, joined along that axis, either fails or gives
 * each output as their own outputs joined along its first axis. An output that depends on no row is
 * given once. This holds whatever the rows contain, up to rounding.
 */
bool separation_prove(Context *cx, Bytes file, bool *keeps_rows_apart);
