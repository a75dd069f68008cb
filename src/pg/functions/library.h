/* What tensor.so lends to our other libraries, which link the core but have no state of its own. */
#pragma once

#include "pg/storage/fetch.h"

typedef struct TensorLibrary
{
	/* The first member in every release. A library must be of the same version to read the rest. */
	const char *version;
	const Host *host;
	const Host *(*gpu_host)(void);
	void (*open_datum)(Context *cx, Datum datum, Tensor *tensor);
	Datum (*tensor_datum)(Context *cx, const Tensor *tensor);
	void (*raise_error)(Context *cx);
} TensorLibrary;

extern PGDLLEXPORT const TensorLibrary tensor_library;
