/* Making a model's inputs from the columns of a row that have their names. */
#pragma once

#include "onnx/runtime/session.h"

/* Which column each input is, in rows of one type. */
typedef struct Columns Columns;

/*
 * Sets a tensor for each input, in the current memory context, and returns the memory that they
 * take. `*columns` starts as NULL, and serves for further rows of the same model.
 */
size_t columns_read(Context *cx, const Session *session, Columns **columns, Datum row,
					Tensor *inputs);

/* Replaces the error of a failed conversion by one that names the input. Always false. */
bool fail_conversion(Context *cx, const Port *port, const char *given_type);
