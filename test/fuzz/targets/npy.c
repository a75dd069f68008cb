/* Fuzzes npy files. */
#include "fuzz/fuzz.h"

#include "core/formats/npy.h"

#include <stdio.h>

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	Tensor tensor;

	return npy_read(cx, data, size, &tensor) && round_trip(cx, &tensor);
}

static bool
add_written(Context *cx, const Tensor *tensor)
{
	NpyFile npy;
	u8 file[512];

	TRY(npy_write(cx, tensor, &npy));
	memcpy(file, npy.header, npy.header_size);
	memcpy(file + npy.header_size, npy.tensor.data, tensor_bytes(&npy.tensor));
	add_seed(file, npy.header_size + tensor_bytes(&npy.tensor));
	return true;
}

/* What we never write: later versions, big-endian data and Fortran order. */
static void
add_foreign(u8 version, const char *type, size_t bytes)
{
	u8 file[512] = {0x93, 'N', 'U', 'M', 'P', 'Y', version};
	size_t start = version == 1 ? 10 : 12;

	file[8] = (u8) snprintf((char *) file + start, 100,
							"{'shape': (2, 3, 2), \"descr\": '%s', 'fortran_order': True}\n", type);
	add_seed(file, start + file[8] + 12 * bytes);
}

bool
fuzz_seeds(Context *cx)
{
	add_foreign(1, ">i2", 2);
	add_foreign(2, ">f4", 4);
	add_foreign(3, ">u8", 8);
	return for_sample_tensors(cx, add_written);
}
