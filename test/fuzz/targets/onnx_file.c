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
	/* A graph that computes its shapes, for the rules about rows. */
	SEED("\10\11\72\376\1\12\15\12\1x\22\1s\42\5Shape\12\23\12\1s\12\1a\12\1b\22\1n\42\5Slice"
		 "\12\21\12\1s\12\1b\22\1k\42\6Gather\12\36\12\1n\12\1k\22\1z\42\6Concat\52\13\12\4axi"
		 "s\30\0\240\1\2\12\22\12\1x\12\1z\22\1h\42\7Reshape\12\24\12\1h\12\1b\22\1u\42\11Unsq"
		 "ueeze\12\21\12\1u\22\1t\42\11Transpose\12\21\12\1t\12\1u\22\1p\42\6MatMul\12\16\12\1"
		 "p\12\1x\22\1y\42\3Add\22\1g\52\12\10\1\20\7\72\1\0B\1a\52\12\10\1\20\7\72\1\1B\1bZ"
		 "\24\12\1x\22\17\12\15\10\1\22\11\12\3\22\1N\12\2\10\4b\24\12\1y\22\17\12\15\10\1\22"
		 "\11\12\3\22\1N\12\2\10\4B\4\12\0\20\23");
	/* A function with a node. */
	SEED("\xca\x01\x08\x3a\x06\x22\x04Relu");
	return true;
}
