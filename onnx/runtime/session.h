/* A session of ONNX Runtime: its inputs and outputs, and running it. */
#pragma once

#include "onnx/runtime/model_file.h"
#include "onnx/runtime/runtime.h"

/* An input or an output of a model. */
typedef struct Port
{
	/* In UTF-8. */
	const char *name;
	/* DT_NONE for strings, and for what else a tensor cannot hold. */
	DType dtype;
	bool is_string;
	/* A length of -1 is free. Rank 0 also stands for a shape that is not declared. */
	Shape shape;
} Port;

typedef struct Session
{
	OrtSession *handle;
	MemoryContextCallback on_free;
	bool is_on_gpu;
	int input_count;
	int output_count;
	Port *inputs;
	Port *outputs;
	/* What a run passes to ONNX Runtime. */
	const char **input_names;
	OrtValue **input_values;
} Session;

/* The session lasts as long as the current memory context, in which `session` must lie. */
void session_start(Session *session);
/* These need that context too. After a failure, the session must be closed before another try. */
bool session_open(Context *cx, Bytes file, Session *session);
bool session_open_saved(Context *cx, const char *path, Session *session);
void session_close(Session *session);

/* Makes the arena's first region, which it never frees, before a large request can. */
bool session_start_arena(Context *cx, const Session *session);

/*
 * Computes one output from inputs that have the model's dtypes. The result lasts until the next run
 * or session_release_output(). For strings it has only a shape. An input of strings has DT_NONE,
 * and its elements are pointers to them in UTF-8.
 */
bool session_run(Context *cx, Session *session, const Tensor *inputs, const Port *output,
				 Tensor *result);
/* An element of the last output, which must be of strings. It is in UTF-8, unchecked. */
bool session_output_string(Context *cx, size_t index, char **string, size_t *length);
void session_release_output(void);

static inline size_t
port_element_size(const Port *port)
{
	return port->is_string ? sizeof(char *) : dtype_size(port->dtype);
}

/* As in "pixels float32(-1,3,32,32)", in the server's encoding. */
char *port_describe(const Port *port);
/* For a message: a piece of the name, in ASCII. */
#define PORT_NAME(port) (excerpt((port)->name, strlen((port)->name)).text)
