/* Fuzzes the check of an ONNX file, the rewriting of its ZipMap, and the proof about its rows. */
#include "fuzz/fuzz.h"

#include "onnx/runtime/model_file.h"
#include "onnx/separation/separation.h"

bool
fuzz_input(Context *cx, const u8 *data, size_t size)
{
	ModelFile prepared;
	ModelFile again;
	bool keeps_rows_apart = false;

	TRY(model_file_prepare(cx, (Bytes){data, size}, &prepared));
	/* What ONNX Runtime is given must pass the check too. */
	MUST(model_file_prepare(cx, prepared.bytes, &again));
	return separation_prove(cx, prepared.bytes, &keeps_rows_apart);
}

#define SEED(bytes) add_seed(bytes, sizeof(bytes) - 1)

bool
fuzz_seeds(Context *cx)
{
	/* A ZipMap node with an attribute, and an output that is a sequence of maps. */
	SEED("\x08\x09\x3a\x22"
		 "\x0a\x11\x0a\x01x\x22\x06ZipMap\x2a\x00\x3a\x02ml"
		 "\x62\x0d\x0a\x01y\x12\x08\x22\x06\x0a\x04\x2a\x02\x08\x07");
	/* An initializer in the graph of a node's attribute. */
	SEED("\x3a\x0e\x0a\x0c\x22\x02If\x2a\x06\x32\x04\x2a\x02\x70\x00");
	/* A function with a node. */
	SEED("\xca\x01\x08\x3a\x06\x22\x04Relu");
	return true;
}
