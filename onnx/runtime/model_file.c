/*
 * Checking and adapting a model's file before ONNX Runtime sees it.
 *
 * ONNX Runtime has no option that forbids external data, so this walks the protocol buffer to every
 * tensor and node. The field numbers are those of onnx.proto.
 */
#include "onnx/runtime/model_file.h"

/* As in Google's parser, which ONNX Runtime uses. */
#define MAX_DEPTH 100

#define NODE_OP_TYPE 4
#define TENSOR_EXTERNAL_DATA 13
#define TENSOR_DATA_LOCATION 14
#define MODEL_GRAPH 7
#define GRAPH_NODE 1
#define GRAPH_OUTPUT 12
#define GRAPH_VALUE_INFO 13
#define NODE_ATTRIBUTE 5
#define NODE_DOMAIN 7
#define VALUE_TYPE 2
#define TYPE_SEQUENCE 4
#define SEQUENCE_ELEMENT 1
#define TYPE_MAP 5

typedef enum Message
{
	OTHER,
	MODEL,
	TRAINING,
	FUNCTION,
	GRAPH,
	NODE,
	ATTRIBUTE,
	SPARSE_TENSOR,
	TENSOR
} Message;

/* For each message, the fields that can lead to a tensor or a node. */
static const u8 children[TENSOR + 1][32] = {
	[MODEL] = {[MODEL_GRAPH] = GRAPH, [20] = TRAINING, [25] = FUNCTION},
	[TRAINING] = {[1] = GRAPH, [2] = GRAPH},
	[FUNCTION] = {[7] = NODE, [11] = ATTRIBUTE},
	[GRAPH] = {[GRAPH_NODE] = NODE, [5] = TENSOR, [15] = SPARSE_TENSOR},
	[NODE] = {[NODE_ATTRIBUTE] = ATTRIBUTE},
	[ATTRIBUTE] = {[5] = TENSOR,
				   [6] = GRAPH,
				   [10] = TENSOR,
				   [11] = GRAPH,
				   [22] = SPARSE_TENSOR,
				   [23] = SPARSE_TENSOR},
	[SPARSE_TENSOR] = {[1] = TENSOR, [2] = TENSOR},
};

/* These take the name of a compiled model, of a locale or of a library. */
static const char *const file_operators[] = {"EPContext", "Snpe", "StringNormalizer"};

static const char *
find_text(Bytes bytes, const char *const *texts, int count)
{
	for (int i = 0; i < count; i++)
		if (is_text(bytes, texts[i]))
			return texts[i];
	return NULL;
}

typedef struct Inspection
{
	Context *cx;
	size_t fields_read;
	size_t tensor_bytes;
	bool has_zip_map;
} Inspection;

static bool
refuse(Context *cx, const char *detail)
{
	error_set(cx, STATUS_BAD_BINARY, "could not load the ONNX model");
	return FAIL_DETAIL(cx, "%s", detail);
}

static bool
inspect_operator(Inspection *inspection, Bytes name)
{
	const char *refused = find_text(name, file_operators, COUNT_OF(file_operators));

	if (refused != NULL)
	{
		refuse(inspection->cx, "");
		return FAIL_DETAIL(inspection->cx, "It has the operator %s, which can read files.",
						   refused);
	}
	inspection->has_zip_map |= is_text(name, "ZipMap");
	return true;
}

/* NOLINTBEGIN(misc-no-recursion): bounded by MAX_DEPTH */
static bool
inspect(Inspection *inspection, Message message, Bytes rest, int depth)
{
	Context *cx = inspection->cx;
	Field field;

	if (depth > MAX_DEPTH)
		return refuse(cx, "Its graphs are nested too deeply.");
	while (read_field(&rest, &field))
	{
		Message child =
			field.number < sizeof(children[0]) ? children[message][field.number] : OTHER;

		TRY(context_continue_at(cx, inspection->fields_read++));
		if (message == TENSOR && (field.number == TENSOR_EXTERNAL_DATA ||
								  (field.number == TENSOR_DATA_LOCATION && field.value != 0)))
		{
			refuse(cx, "It keeps tensors in external files, and a model may not read files.");
			return FAIL_HINT(cx, "Save the model as one file, with save_as_external_data=False.");
		}
		if (message == NODE && field.number == NODE_OP_TYPE)
			TRY(inspect_operator(inspection, field.contents));
		if (child == TENSOR)
			inspection->tensor_bytes += field.contents.size;
		if (child != OTHER && field.is_delimited)
			TRY(inspect(inspection, child, field.contents, depth + 1));
	}
	return rest.size == 0 || refuse(cx, "The file is cut short or damaged, or is not ONNX.");
}
/* NOLINTEND(misc-no-recursion) */

/*
 * ZipMap turns each row of probabilities into a map. That is slower than most classifiers, and
 * loses the order of the classes. So the node becomes an Identity, and its result a tensor.
 */

/* Measures what it is given if `data` is NULL. */
typedef struct Writer
{
	Context *cx;
	u8 *data;
	size_t size;
	size_t fields_read;
} Writer;

typedef bool Rewrite(Writer *out, const Field *field);

static void
write_bytes(Writer *out, const void *data, size_t size)
{
	if (out->data != NULL)
		memcpy(out->data + out->size, data, size);
	out->size += size;
}

static bool
copy_field(Writer *out, const Field *field)
{
	write_bytes(out, field->whole.data, field->whole.size);
	return true;
}

static bool
rewrite_fields(Writer *out, Bytes rest, Rewrite *rewrite)
{
	for (Field field; read_field(&rest, &field);)
	{
		TRY(context_continue_at(out->cx, out->fields_read++));
		TRY(field.is_delimited ? rewrite(out, &field) : copy_field(out, &field));
	}
	return true;
}

/* For a field number below 16. The size is written last, as a varint padded to five bytes. */
static bool
rewrite_message(Writer *out, const Field *field, Rewrite *rewrite)
{
	const u8 head[] = {(u8) (field->number << 3 | WIRE_BYTES), 0x80, 0x80, 0x80, 0x80, 0};
	size_t start = out->size;

	write_bytes(out, head, sizeof(head));
	TRY(rewrite_fields(out, field->contents, rewrite));
	for (size_t i = 0; i < 5 && out->data != NULL; i++)
		out->data[start + 1 + i] |= (u8) ((out->size - start - sizeof(head)) >> (7 * i) & 0x7f);
	return true;
}

static bool
rewrite_zip_map(Writer *out, const Field *field)
{
	static const char identity[] = "\x22\x08Identity";

	if (field->number == NODE_OP_TYPE)
		write_bytes(out, identity, sizeof(identity) - 1);
	else if (field->number != NODE_ATTRIBUTE && field->number != NODE_DOMAIN)
		copy_field(out, field);
	return true;
}

static bool
rewrite_value(Writer *out, const Field *field)
{
	/* type { tensor_type { elem_type: FLOAT } } */
	static const u8 float_tensor[] = {0x12, 4, 0x0a, 2, 0x08, 1};

	if (field->number != VALUE_TYPE)
		return copy_field(out, field);
	write_bytes(out, float_tensor, sizeof(float_tensor));
	return true;
}

static bool
is_sequence_of_maps(Bytes value)
{
	Bytes sequence = child_of(child_of(value, VALUE_TYPE), TYPE_SEQUENCE);

	return child_of(child_of(sequence, SEQUENCE_ELEMENT), TYPE_MAP).size > 0;
}

static bool
rewrite_graph(Writer *out, const Field *field)
{
	if (field->number == GRAPH_NODE && is_text(child_of(field->contents, NODE_OP_TYPE), "ZipMap"))
		return rewrite_message(out, field, rewrite_zip_map);
	if ((field->number == GRAPH_OUTPUT || field->number == GRAPH_VALUE_INFO) &&
		is_sequence_of_maps(field->contents))
		return rewrite_message(out, field, rewrite_value);
	return copy_field(out, field);
}

static bool
rewrite_model(Writer *out, const Field *field)
{
	return field->number == MODEL_GRAPH ? rewrite_message(out, field, rewrite_graph)
										: copy_field(out, field);
}

bool
model_file_prepare(Context *cx, Bytes file, ModelFile *result)
{
	Inspection inspection = {.cx = cx};
	Writer out = {.cx = cx};

	if (file.size == 0)
		return refuse(cx, "The file is empty.");
	TRY(inspect(&inspection, MODEL, file, 0));
	*result = (ModelFile){file, inspection.tensor_bytes};
	if (!inspection.has_zip_map)
		return true;

	TRY(rewrite_fields(&out, file, rewrite_model));
	TRY(ALLOCATE(cx, out.data, out.size));
	out.size = 0;
	TRY(rewrite_fields(&out, file, rewrite_model));
	result->bytes = (Bytes){out.data, out.size};
	return true;
}
