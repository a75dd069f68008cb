/* What each kind of model is made of, and reading and writing that as a safetensors file. */
#include "core/ops/model/model.h"

#include "core/formats/base64.h"
#include "core/formats/safetensors.h"

#include <stdio.h>

/* More than the header of any model takes. */
#define MAX_HEADER_BYTES 2048
#define HEADER_LENGTH_BYTES sizeof(u64)

#define ENCODER KIND_BIT(MODEL_ENCODER)
#define PCA KIND_BIT(MODEL_PCA)
#define RIDGE KIND_BIT(MODEL_RIDGE)
#define LOGISTIC KIND_BIT(MODEL_LOGISTIC)
#define KMEANS KIND_BIT(MODEL_KMEANS)

static const struct
{
	const char *name;
	const char *functions;
} kinds[MODEL_KIND_COUNT] = {
	[MODEL_ENCODER] = {"encoder", "encode_row()"},
	[MODEL_PCA] = {"pca", "transform()"},
	[MODEL_RIDGE] = {"ridge", "predict()"},
	[MODEL_LOGISTIC] = {"logistic", "predict_proba() or predict_label()"},
	[MODEL_KMEANS] = {"kmeans", "predict() or transform()"},
};

static const struct
{
	const char *name;
	DType dtype;
	unsigned kinds;
} parts[PART_COUNT] = {
	[PART_WEIGHTS] = {"weights", DT_f64, RIDGE | LOGISTIC},
	[PART_BIAS] = {"bias", DT_f64, RIDGE | LOGISTIC},
	[PART_COMPONENTS] = {"components", DT_f64, PCA},
	[PART_MEAN] = {"mean", DT_f64, ENCODER | PCA},
	[PART_EXPLAINED_VARIANCE] = {"explained_variance", DT_f64, PCA},
	[PART_CENTERS] = {"centers", DT_f64, KMEANS},
	[PART_SCALE] = {"scale", DT_f64, ENCODER},
	[PART_OBJECTIVE] = {"objective", DT_f64, LOGISTIC | KMEANS},
	[PART_ROWS] = {"rows", DT_i64, ENCODER | PCA | RIDGE | LOGISTIC | KMEANS},
	[PART_ITERATIONS] = {"iterations", DT_i64, LOGISTIC | KMEANS},
	[PART_LAYOUT] = {"layout", DT_i32, ENCODER},
	[PART_POSITIONS] = {"positions", DT_i32, ENCODER},
	[PART_WHITEN] = {"whiten", DT_b8, PCA},
	[PART_STANDARDIZE] = {"standardize", DT_b8, ENCODER},
	[PART_CLASSES] = {"classes", DT_u8, LOGISTIC},
	[PART_COLUMNS] = {"columns", DT_u8, ENCODER},
	[PART_CATEGORIES] = {"categories", DT_u8, ENCODER},
};

const char *
model_kind_name(ModelKind kind)
{
	return kinds[kind].name;
}

const char *
model_part_name(ModelPart part)
{
	return parts[part].name;
}

bool
model_has_part(const Model *model, ModelPart part)
{
	return (parts[part].kinds & KIND_BIT(model->kind)) != 0;
}

bool
model_check_kind(Context *cx, const Model *model, unsigned suited, const char *function)
{
	if ((suited & KIND_BIT(model->kind)) != 0)
		return true;
	error_set(cx, STATUS_PARAMETER, "%s() does not suit a model of kind %s", function,
			  kinds[model->kind].name);
	return FAIL_HINT(cx, "Use %s.", kinds[model->kind].functions);
}

void
model_set(Model *model, ModelPart part, Shape shape, const void *data)
{
	model->parts[part] =
		(Tensor){parts[part].dtype, shape, shape_count(&shape), (void *) data, NULL};
}

/* A file that is being opened. */
typedef struct Opening
{
	Context *cx;
	Status status;
	Model *model;
	bool is_model;
	bool has_known_version;
} Opening;

static bool
fail_model(const Opening *opening, const char *problem)
{
	error_set(opening->cx, opening->status, "invalid tensor_model");
	return FAIL_DETAIL(opening->cx, "%s", problem);
}

static bool
read_metadata(JsonHeader *json, Text key, void *state)
{
	Opening *opening = state;
	Text value;

	TRY(json_read_string(json, &value));
	if (text_is(key, "format"))
		opening->is_model = text_is(value, "tensor_model");
	else if (text_is(key, "version"))
		opening->has_known_version = text_is(value, MODEL_VERSION);
	else if (text_is(key, "kind"))
	{
		ModelKind kind = 0;

		while (kind < MODEL_KIND_COUNT && !text_is(value, kinds[kind].name))
			kind++;
		opening->model->kind = kind;
	}
	return true;
}

static bool
find_parts(const Opening *opening, const NamedTensor *entries, size_t count)
{
	Model *model = opening->model;
	size_t found = 0;

	for (ModelPart part = 0; part < PART_COUNT; part++)
	{
		const NamedTensor *entry = entries;

		if (!model_has_part(model, part))
			continue;
		while (entry < entries + count &&
			   !text_is((Text){entry->name, entry->name_length}, parts[part].name))
			entry++;
		if (entry == entries + count || entry->dtype != parts[part].dtype ||
			(uintptr_t) entry->data % dtype_size(entry->dtype) != 0)
			return fail_model(opening,
							  "One of its tensors is missing, of another dtype, or not aligned.");
		model_set(model, part, entry->shape, entry->data);
		found++;
	}
	return found == count || fail_model(opening, "It has a tensor that its kind does not.");
}

/* 0 for an axis that it lacks. */
static i32
length_of(const Model *model, ModelPart part, int axis)
{
	const Shape *shape = &model->parts[part].shape;

	return axis < shape->rank ? shape->lengths[axis] : 0;
}

static bool
has_shape(const Model *model, ModelPart part, Shape shape)
{
	return shape_equal(&model->parts[part].shape, &shape);
}

/* Takes the model's sizes from the matrix, which must not be empty. */
static bool
measure_matrix(Model *model, ModelPart part)
{
	model->outputs = (size_t) length_of(model, part, 0);
	model->width = (size_t) length_of(model, part, 1);
	return model->parts[part].shape.rank == 2 && model->parts[part].count > 0;
}

static bool
count_texts(const Model *model, ModelPart part, size_t *count)
{
	const Tensor *texts = &model->parts[part];
	const char *bytes = texts->data;

	*count = 0;
	for (size_t i = 0; i < texts->count; i++)
		*count += bytes[i] == '\0';
	return texts->shape.rank == 1 && (texts->count == 0 || bytes[texts->count - 1] == '\0');
}

static bool
is_valid_logistic(Model *model)
{
	size_t classes = 0;

	TRY(measure_matrix(model, PART_WEIGHTS) && count_texts(model, PART_CLASSES, &classes));
	TRY(has_shape(model, PART_BIAS, (Shape){1, {(i32) model->outputs}}));
	TRY(classes >= 2 && model->outputs == (classes == 2 ? 1 : classes));
	model->outputs = classes;
	return true;
}

static bool
is_valid_column(const ColumnLayout *column, const i32 *positions, size_t positions_left)
{
	if (column->kind != COLUMN_CATEGORIES)
		return (column->kind == COLUMN_NUMBER ? column->width == 1
											  : column->kind == COLUMN_NUMBERS) &&
			   column->width >= 0 && column->category_count == 0 && column->null_position == -1 &&
			   column->shared_position == -1;
	TRY(column->category_count >= 0 && (size_t) column->category_count <= positions_left);
	TRY(column->width >= 1 && column->width - 1 <= column->category_count);
	TRY(column->null_position >= -1 && column->null_position < column->width);
	TRY(column->shared_position >= -1 && column->shared_position < column->width);
	for (i32 i = 0; i < column->category_count; i++)
		TRY(positions[i] >= 0 && positions[i] < column->width);
	return true;
}

static bool
is_valid_encoder(Model *model)
{
	const ColumnLayout *layout = model->parts[PART_LAYOUT].data;
	const i32 *positions = model->parts[PART_POSITIONS].data;
	size_t categories = 0;
	size_t numbers = 0;

	TRY(count_texts(model, PART_COLUMNS, &model->width) &&
		count_texts(model, PART_CATEGORIES, &categories));
	TRY(has_shape(model, PART_LAYOUT, (Shape){2, {(i32) model->width, LAYOUT_FIELDS}}) &&
		has_shape(model, PART_POSITIONS, (Shape){1, {(i32) categories}}));
	model->outputs = 0;
	for (const ColumnLayout *column = layout; column < layout + model->width; column++)
	{
		TRY(is_valid_column(column, positions, categories));
		positions += column->category_count;
		categories -= (size_t) column->category_count;
		model->outputs += (size_t) column->width;
		numbers += column->kind == COLUMN_CATEGORIES ? 0 : (size_t) column->width;
	}
	return categories == 0 && model->outputs <= MAX_DATA_BYTES / sizeof(f32) &&
		   has_shape(model, PART_MEAN, (Shape){1, {(i32) numbers}}) &&
		   has_shape(model, PART_SCALE, (Shape){1, {(i32) numbers}});
}

/* Also sets the model's sizes. */
static bool
has_valid_shapes(Model *model)
{
	static const ModelPart scalars[] = {PART_OBJECTIVE, PART_ROWS, PART_ITERATIONS, PART_WHITEN,
										PART_STANDARDIZE};

	for (int i = 0; i < COUNT_OF(scalars); i++)
		TRY(!model_has_part(model, scalars[i]) || model->parts[scalars[i]].shape.rank == 0);
	switch (model->kind)
	{
		case MODEL_ENCODER:
			return is_valid_encoder(model);
		case MODEL_PCA:
			return measure_matrix(model, PART_COMPONENTS) &&
				   has_shape(model, PART_MEAN, (Shape){1, {(i32) model->width}}) &&
				   has_shape(model, PART_EXPLAINED_VARIANCE, (Shape){1, {(i32) model->outputs}});
		case MODEL_RIDGE:
			model->width = model->parts[PART_WEIGHTS].count;
			model->outputs = 1;
			return model->parts[PART_WEIGHTS].shape.rank == 1 && model->width > 0 &&
				   model->parts[PART_BIAS].shape.rank == 0;
		case MODEL_LOGISTIC:
			return is_valid_logistic(model);
		default:
			return measure_matrix(model, PART_CENTERS);
	}
}

bool
model_open(Context *cx, const void *stored, size_t size, Status status, Model *model)
{
	Opening opening = {cx, status, model, false, false};
	NamedTensor *entries = NULL;
	size_t count = 0;
	int mark = cx->held_count;

	ASSERT((uintptr_t) stored % 8 == 0);
	model->kind = MODEL_KIND_COUNT;
	model->cached = NULL;
	if (size < MODEL_FILE_OFFSET || size - MODEL_FILE_OFFSET > MAX_MODEL_FILE_BYTES ||
		((const u32 *) stored)[1] != 0)
		return fail_model(&opening, "Its size or its first bytes are wrong.");
	if (!safetensors_list_with_metadata(cx, (const u8 *) stored + MODEL_FILE_OFFSET,
										size - MODEL_FILE_OFFSET, read_metadata, &opening, &entries,
										&count))
	{
		if (cx->error.status != STATUS_MEMORY && cx->error.status != STATUS_INTERRUPTED)
			cx->error.status = status;
		return false;
	}
	if (!opening.is_model)
		return fail_model(&opening, "Its metadata does not give the format as \"tensor_model\".");
	if (!opening.has_known_version || model->kind == MODEL_KIND_COUNT)
		return fail_model(&opening, "Its version or kind is unknown. A later release may read it.");
	TRY(find_parts(&opening, entries, count));
	context_release(cx, mark);
	return has_valid_shapes(model) || fail_model(&opening, "Its tensors do not fit each other.");
}

/* Refuses overlong forms, surrogates, and code points past the last. */
static bool
is_utf8(const Tensor *texts)
{
	static const u32 least[] = {0, 0, 0x80, 0x800, 0x10000};
	Scanner in = {.at = texts->data, .end = (const char *) texts->data + texts->count};

	while (in.at < in.end)
	{
		u8 first = (u8) *in.at;
		u32 code = first;
		size_t length = first < 0x80 ? 1 : scanner_wide_character(&in, &code);

		TRY(length > 0 && first <= 0xf4 && code >= least[length] && code <= 0x10ffff &&
			(code < 0xd800 || code > 0xdfff));
		in.at += length;
	}
	return true;
}

static bool
has_valid_values(ModelPart part, const Tensor *tensor)
{
	f64 least = part == PART_SCALE ? DBL_MIN : part == PART_EXPLAINED_VARIANCE ? 0 : -DBL_MAX;
	const f64 *values = tensor->data;

	for (size_t i = 0; tensor->dtype == DT_f64 && i < tensor->count; i++)
		TRY(values[i] >= least && values[i] <= DBL_MAX);
	return tensor->dtype == DT_u8	 ? is_utf8(tensor)
		   : tensor->dtype == DT_b8	 ? *(const u8 *) tensor->data <= 1
		   : tensor->dtype == DT_i64 ? *(const i64 *) tensor->data >= 0
									 : true;
}

bool
model_check_values(Context *cx, const Model *model, Status status)
{
	for (ModelPart part = 0; part < PART_COUNT; part++)
	{
		if (!model_has_part(model, part))
			continue;
		TRY(context_continue(cx));
		if (has_valid_values(part, &model->parts[part]))
			continue;
		if (status == STATUS_RANGE)
			return FAIL(cx, status, "the model's %s would overflow float64", parts[part].name);
		error_set(cx, status, "invalid tensor_model");
		return FAIL_DETAIL(cx, "Its tensor \"%s\" holds a value that no fit gives.",
						   parts[part].name);
	}
	return true;
}

/* Gives the length, which is padded so that the data is aligned. */
static size_t
write_header(const Model *model, char *header, size_t *data_size)
{
	static const char *const dtypes[DTYPE_COUNT] = {
		[DT_b8] = "BOOL", [DT_u8] = "U8", [DT_i32] = "I32", [DT_i64] = "I64", [DT_f64] = "F64"};
	int length = snprintf(header, MAX_HEADER_BYTES,
						  "{\"__metadata__\":{\"format\":\"tensor_model\",\"version\":\"%s\","
						  "\"kind\":\"%s\"}",
						  MODEL_VERSION, kinds[model->kind].name);

	*data_size = 0;
	for (ModelPart part = 0; part < PART_COUNT; part++)
	{
		const Tensor *tensor = &model->parts[part];
		char lengths[32] = "";

		if (!model_has_part(model, part))
			continue;
		ASSERT(tensor->shape.rank <= 2 && tensor->dtype == parts[part].dtype);
		if (tensor->shape.rank == 1)
			(void) snprintf(lengths, sizeof(lengths), "%d", tensor->shape.lengths[0]);
		else if (tensor->shape.rank == 2)
			(void) snprintf(lengths, sizeof(lengths), "%d,%d", tensor->shape.lengths[0],
							tensor->shape.lengths[1]);
		length += snprintf(header + length, MAX_HEADER_BYTES - (size_t) length,
						   ",\"%s\":{\"dtype\":\"%s\",\"shape\":[%s],\"data_offsets\":[%zu,%zu]}",
						   parts[part].name, dtypes[tensor->dtype], lengths, *data_size,
						   *data_size + tensor_bytes(tensor));
		*data_size += tensor_bytes(tensor);
	}
	header[length++] = '}';
	while (length % 8 != 0)
		header[length++] = ' ';
	ASSERT(length <= MAX_HEADER_BYTES);
	return (size_t) length;
}

/* Gives where the file goes, or NULL. */
static u8 *
allocate_stored(Context *cx, size_t file_size, StoredModel *stored)
{
	if (file_size > MAX_MODEL_FILE_BYTES)
	{
		error_set(cx, STATUS_LIMIT, "a model may take at most %zu MiB", MAX_MODEL_FILE_BYTES >> 20);
		return NULL;
	}
	stored->size = MODEL_FILE_OFFSET + file_size;
	stored->value = context_allocate(cx, stored->size);
	return stored->value == NULL
			   ? NULL
			   : (u8 *) memset(stored->value, 0, MODEL_FILE_OFFSET) + MODEL_FILE_OFFSET;
}

bool
model_write(Context *cx, const Model *model, StoredModel *stored)
{
	char header[MAX_HEADER_BYTES];
	size_t data_size = 0;
	u64 length = write_header(model, header, &data_size);

	TRY(model_check_values(cx, model, STATUS_RANGE));

	u8 *next = allocate_stored(cx, HEADER_LENGTH_BYTES + length + data_size, stored);

	TRY(next != NULL);
	memcpy(next, &length, HEADER_LENGTH_BYTES);
	memcpy(next + HEADER_LENGTH_BYTES, header, length);
	next += HEADER_LENGTH_BYTES + length;
	for (ModelPart part = 0; part < PART_COUNT; part++)
		if (model_has_part(model, part))
		{
			TRY(context_copy(cx, next, model->parts[part].data, tensor_bytes(&model->parts[part])));
			next += tensor_bytes(&model->parts[part]);
		}
	return true;
}

static bool
check_given(Context *cx, const StoredModel *stored, Status status)
{
	Model model;

	return model_open(cx, stored->value, stored->size, status, &model) &&
		   model_check_values(cx, &model, status);
}

bool
model_read_binary(Context *cx, const u8 *file, size_t size, StoredModel *stored)
{
	u8 *copy = allocate_stored(cx, size, stored);

	return copy != NULL && context_copy(cx, copy, file, size) &&
		   check_given(cx, stored, STATUS_BAD_BINARY);
}

bool
model_read_text(Context *cx, const char *text, size_t length, StoredModel *stored)
{
	size_t size = base64_decoded_size(text, length);
	u8 *file = allocate_stored(cx, size, stored);

	TRY(file != NULL);
	if (base64_decode(cx, file, size, text, length))
		return check_given(cx, stored, STATUS_BAD_TEXT);
	return cx->error.status == STATUS_BAD_TEXT &&
		   fail_model(&(Opening){.cx = cx, .status = STATUS_BAD_TEXT},
					  "It is not one unbroken line of base64.");
}

bool
model_write_text(Context *cx, const void *stored, size_t size, char **text)
{
	size_t bytes = size - MODEL_FILE_OFFSET;

	ASSERT(size >= MODEL_FILE_OFFSET);
	TRY(ALLOCATE(cx, *text, base64_length(bytes) + 1));
	(*text)[base64_length(bytes)] = '\0';
	return base64_encode(cx, *text, (const u8 *) stored + MODEL_FILE_OFFSET, bytes);
}
