/* A fitted model, and the safetensors file that holds it; see docs/formats.md. */
#pragma once

#include "core/graph/operator.h"

#define MODEL_VERSION "1"
/* The stored form is the caller's size word, four zero bytes, and the file. */
#define MODEL_FILE_OFFSET 8
#define MAX_MODEL_FILE_BYTES MAX_DATA_BYTES

typedef enum ModelKind
{
	MODEL_ENCODER,
	MODEL_PCA,
	MODEL_RIDGE,
	MODEL_LOGISTIC,
	MODEL_KMEANS,
	MODEL_KIND_COUNT
} ModelKind;

/* The tensors of the file. They are written in this order, so that each is aligned. */
typedef enum ModelPart
{
	/* These are the parameters that model_parameter() gives. */
	PART_WEIGHTS,
	PART_BIAS,
	PART_COMPONENTS,
	PART_MEAN,
	PART_EXPLAINED_VARIANCE,
	PART_CENTERS,
	PART_SCALE,

	PART_OBJECTIVE,
	PART_ROWS,
	PART_ITERATIONS,
	PART_LAYOUT,
	PART_POSITIONS,
	PART_WHITEN,
	PART_STANDARDIZE,
	/* Each of these is texts in UTF-8, with a zero byte after each. */
	PART_CLASSES,
	PART_COLUMNS,
	PART_CATEGORIES,
	PART_COUNT
} ModelPart;

#define LAST_PARAMETER PART_SCALE

/* Stored in models: only ever append. */
typedef enum ColumnKind
{
	COLUMN_NUMBER,
	COLUMN_NUMBERS,
	COLUMN_CATEGORIES
} ColumnKind;

/* A row of an encoder's layout. */
typedef struct ColumnLayout
{
	i32 kind;
	/* The positions that it takes in the output. Those below count from the first of them. */
	i32 width;
	/* How many of the encoder's categories and positions are this column's. */
	i32 category_count;
	/* -1 if NULL gives zeros. */
	i32 null_position;
	/* Where the rarest categories go, or -1. */
	i32 shared_position;
} ColumnLayout;

#define LAYOUT_FIELDS ((i32) (sizeof(ColumnLayout) / sizeof(i32)))

typedef struct Model
{
	ModelKind kind;
	/* The length of x; for an encoder, the number of columns. */
	size_t width;
	/* How many components, classes, centers or encoded features it has; 1 for a regression. */
	size_t outputs;
	/* Those that its kind lacks are not set. */
	Tensor parts[PART_COUNT];
	/* Where to keep its matrix packed, or NULL. */
	CachedOperand *cached;
} Model;

const char *model_kind_name(ModelKind kind);
const char *model_part_name(ModelPart part);
bool model_has_part(const Model *model, ModelPart part);

/* Fails, with a hint, unless the model's kind is among the bits of `kinds`. */
bool model_check_kind(Context *cx, const Model *model, unsigned kinds, const char *function);
#define KIND_BIT(kind) (1U << (unsigned) (kind))

/*
 * Points `model` into a stored form of `size` bytes, which must be aligned to 8. A model that opens
 * is safe to use. One that comes from outside must also pass model_check_values().
 */
bool model_open(Context *cx, const void *stored, size_t size, Status status, Model *model);
bool model_check_values(Context *cx, const Model *model, Status status);

/* Sets a part of a model that is being made, to data that must outlive it. */
void model_set(Model *model, ModelPart part, Shape shape, const void *data);

/* The Context holds it, and its size word is not set. */
typedef struct StoredModel
{
	void *value;
	size_t size;
} StoredModel;

/* Needs only the kind and the parts. It refuses parameters that are not finite. */
bool model_write(Context *cx, const Model *model, StoredModel *stored);

/* Each checks all that it reads. */
bool model_read_binary(Context *cx, const u8 *file, size_t size, StoredModel *stored);
bool model_read_text(Context *cx, const char *text, size_t length, StoredModel *stored);
/* The file in base64, terminated. The Context holds it. */
bool model_write_text(Context *cx, const void *stored, size_t size, char **text);

static inline const char *
next_text(const char *text)
{
	return text + strlen(text) + 1;
}

/* Makes the operand of a PARAMETER_MODEL. Models of one kind and size share a plan. */
static inline void
operand_set_model(Operand *operand, const Model *model)
{
	operand_set_option(operand, (i64) (model->outputs << 33 | model->width << 3 | model->kind));
	operand->tensor.data = (void *) model;
}
