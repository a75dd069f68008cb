/* What tensor.so lends to our other libraries. */
#include "pg/functions/library.h"

#include "pg/gpu.h"

const TensorLibrary tensor_library = {
	.version = TENSOR_VERSION,
	.host = &backend_host,
	.gpu_host = gpu_host,
	.open_datum = open_datum,
	.tensor_datum = tensor_datum,
	.raise_error = raise_error,
};
