/*
 * The record that describes an operator: its parameters, the dtype and shape of its result, and its
 * implementation. The records are in src/core/ops. The build lists every one that is defined with
 * OPERATOR(), so an operator needs no entry anywhere else in the C code.
 */
#pragma once

#include "core/base/operand.h"
#include "core/base/selection.h"

typedef enum ParameterType
{
	/* These take a tensor. */
	PARAMETER_TENSOR,  /* or a number */
	PARAMETER_HEADER,  /* only its dtype and shape are read */
	PARAMETER_PART,	   /* a view selects from it, so a large one need not be fetched whole */
	PARAMETER_INDICES, /* or a number, a SQL array, or the text of a tensor */
	/* A number, or the text of one. Its value must not affect the result's dtype or shape. */
	PARAMETER_NUMBER,
	/* A tensor, or a column that the caller has read as float32. */
	PARAMETER_FEATURE,
	/* Each of these is a Codes (ops/features/codes.h). Labels precede their categories. */
	PARAMETER_LABEL,
	PARAMETER_LABELS,
	PARAMETER_TOKENS,
	/* An option that is the number of categories. It is always an input of a graph. */
	PARAMETER_CATEGORIES,
	/* An option that is any text. It is always an input of a graph, even if it is constant. */
	PARAMETER_TEXT,
	/* The same for a Model (ops/model/model.h). */
	PARAMETER_MODEL,
	/* These are options. A graph keeps a constant one as an attribute. */
	PARAMETER_INTEGER,
	PARAMETER_FLAG,
	PARAMETER_DTYPE,
	PARAMETER_LIST /* of integers: a shape, or axes */
} ParameterType;

typedef enum NullRule
{
	NULL_GIVES_NULL,
	NULL_IS_ABSENT,
	/* For the items of an array, which SQL does not treat as arguments. */
	NULL_IS_ERROR,
	/* An error too, since the result's length would be unknown. */
	NULL_HAS_NO_LENGTH
} NullRule;

typedef struct Parameter
{
	const char *name;
	ParameterType type;
	/* It may be left out, and the operator then gets an absent operand. */
	bool is_optional;
	NullRule if_null;
	/* It stands for one or more arguments. An operator has at most one such parameter. */
	bool is_variadic;
} Parameter;

/* What the executor may assume, and which of the record's functions it calls. */
typedef enum OperatorKind
{
	/* `compile` adds steps to a pass, so the result may never be stored. */
	OPERATOR_ELEMENTWISE,
	/* Every element is the same, and `run` gives that element. */
	OPERATOR_FILL,
	/* `select` picks elements of the first argument. They are copied only if they have to be. */
	OPERATOR_VIEW,
	/* `run` reads the first argument as a stream, so that argument need not be stored. */
	OPERATOR_REDUCTION,
	/* `run` fills a result that is already allocated, and takes transposed operands. */
	OPERATOR_PRODUCT,
	OPERATOR_OTHER
} OperatorKind;

/* An operator with its arguments. */
typedef struct Call
{
	const struct Operator *op;
	/* There is one for each parameter; those that were left out are absent. */
	const Operand *const *args;
	int arg_count;
	/* The operator's own `state_size` bytes. What `infer` puts there lasts until it runs again. */
	void *state;
	/* The number of rows in a call of `batch`; otherwise 0. */
	size_t rows;
	/* For a reduction: the pass that computes its first argument, or NULL if that is in memory. */
	struct Runner *source;
	/* For a product: a pass to run in place on each finished part of the result, or NULL. */
	struct Runner *epilogue;
} Call;

/* A block that lasts from one run of a call to the next, such as the tables of a transform. */
typedef struct KeptMemory
{
	/* Where to allocate it. */
	void *pool;
	/* NULL until the operator has made it. The executor releases it with the call. */
	void *block;
} KeptMemory;

/* Where a pass keeps a value, and its dtype there. */
typedef struct Slot
{
	int index;
	DType dtype;
} Slot;

struct Compiler;
struct Graph;

/*
 * Sets the result's dtype and shape, which start as those of the first tensor among the arguments.
 * It may read the arguments' dtypes, shapes and options, but no data. It runs again only when one
 * of those changes.
 */
typedef bool (*InferFunction)(Context *cx, const Call *call, Operand *result);

/*
 * Allocates and fills the result, whose dtype, shape and count are set. The room for a number, a
 * fill's element or a product is there already.
 */
typedef bool (*RunFunction)(Context *cx, const Call *call, Tensor *result);

typedef struct Operator
{
	const char *name;
	OperatorKind kind;
	const Parameter *parameters;
	int parameter_count;
	/* Tells apart the operators that share their functions. */
	int variant;
	/* The same, where a number is not enough. */
	const void *detail;
	/* Rough time for each element of the first argument, an addition being 1. 0 counts as 1. */
	int cost;
	size_t state_size;
	/* Whether the state starts with a KeptMemory. */
	bool keeps_memory;

	/* NULL if the shape depends on the data. `run` then decides it, and the call ends its graph. */
	InferFunction infer;
	RunFunction run;

	/*
	 * For an operator with several results, which SQL returns as a row: `run_all` allocates and
	 * sets them. As a node of a graph it gives one; see SEVERAL_RESULTS().
	 */
	int result_count;
	RunFunction run_all;

	/*
	 * As `run`, for many rows at once; the result has the rows as a leading axis. It must give each
	 * row the bits that `run` would. If it is NULL, the rows are run in turn.
	 */
	RunFunction batch;
	/* Whether `batch` takes this call. By default it does if only the first argument is batched. */
	bool (*can_batch)(const Call *call);
	/* Whether `batch` is one matrix product and nothing else, so that a GPU chain can record it. */
	bool is_one_product;
	/* For a kind other than OPERATOR_PRODUCT: whether `batch` gains as a product's does. */
	bool batches_as_product;

	/* For a view, in place of `infer` and `run`. */
	bool (*select)(Context *cx, const Call *call, Selection *selection);

	/* For an element-wise operator, in place of `run`; see executor/compile.h. */
	Slot (*compile)(struct Compiler *compiler, const Call *call, const Tensor *result);
	/*
	 * Whether the present value of a rank-0 argument needs slower steps than others do. `compile`
	 * may ask this too, and runs again when the answer changes. May be NULL.
	 */
	bool (*is_exceptional)(const Kernels *kernels, const Call *call);

	/* For an operator that is made of others: adds their calls in its place. May be NULL. */
	bool (*expand)(Context *cx, struct Graph *graph, const int *args, int count, int *node);
	/*
	 * The operator that does the work of both this one and `reader`, whose first argument is this
	 * one's result; NULL if there is none. Its parameters are this one's and then the reader's
	 * others. It must give the same bits and the same errors. May be NULL.
	 */
	const struct Operator *(*merged_with)(const struct Operator *reader);
} Operator;

#define OPERATOR(name) const Operator operator_##name

#define PARAMETERS(...)                             \
	.parameters = (const Parameter[]){__VA_ARGS__}, \
	.parameter_count = (int) (sizeof((Parameter[]){__VA_ARGS__}) / sizeof(Parameter))

/* A parameter's name and type, and then any other fields by name. */
#define PARAMETER(label, what, ...)                           \
	{                                                         \
		.name = #label, .type = PARAMETER_##what, __VA_ARGS__ \
	}
#define OPTIONAL(label, what, ...) PARAMETER(label, what, .is_optional = true, __VA_ARGS__)
#define NULLABLE(label, what) OPTIONAL(label, what, .if_null = NULL_IS_ABSENT)

#define MAX_RESULTS 3

/* The last parameter is an option that counts the results from 0. `infer` describes that one. */
#define SEVERAL_RESULTS(count, function, ...)           \
	PARAMETERS(__VA_ARGS__, OPTIONAL(result, INTEGER)), \
		.result_count = (count), .run_all = (function), .run = run_chosen_result

bool call_chosen_result(Context *cx, const Call *call, int *index);
bool run_chosen_result(Context *cx, const Call *call, Tensor *result);

/* In the order of their names. */
extern const Operator *const operators[];
extern const int operator_count;

/* NULL if there is none of that name. */
const Operator *operator_find(const char *name, size_t length);
/* Its position in `operators`. */
int operator_index(const Operator *op);

/* The parameter that argument `index` of `count` is for. */
const Parameter *operator_parameter(const Operator *op, int index, int count);

/*
 * Makes the operand of a text option, with the bytes as its tensor's data. A plan is kept for as
 * long as `version` stays the same, so that must change whenever the text does.
 */
static inline void
operand_set_text(Operand *operand, const char *text, size_t length, i64 version)
{
	operand_set_option(operand, version);
	operand->tensor.data = (void *) text;
	operand->tensor.count = length;
}

static inline bool
parameter_takes_tensor(ParameterType type)
{
	return type == PARAMETER_TENSOR || type == PARAMETER_HEADER || type == PARAMETER_PART ||
		   type == PARAMETER_INDICES;
}

static inline bool
parameter_takes_codes(ParameterType type)
{
	return type == PARAMETER_LABEL || type == PARAMETER_LABELS || type == PARAMETER_TOKENS;
}

static inline bool
parameter_is_option(ParameterType type)
{
	return type >= PARAMETER_CATEGORIES;
}

/*
 * Whether the argument can be a call of `op` in the same graph. Options and shapes must be known
 * before the graph runs. A call whose result is NULL is never run, so that cannot mean "absent".
 */
static inline bool
parameter_takes_call(const Parameter *parameter, const Operator *op)
{
	return !parameter_is_option(parameter->type) && !parameter_takes_codes(parameter->type) &&
		   parameter->if_null != NULL_IS_ABSENT &&
		   (op->infer != NULL || op->select != NULL || op->expand != NULL);
}

/* Whether a batch turns the operator's work into a product of matrices. */
static inline bool
operator_has_product(const Operator *op)
{
	return op->kind == OPERATOR_PRODUCT || op->batches_as_product;
}

/* Whether one input of a graph can be the argument of both. Labels belong to their categories. */
static inline bool
parameters_can_share(ParameterType a, ParameterType b)
{
	return (a == b && !parameter_takes_codes(a)) ||
		   (parameter_takes_tensor(a) && parameter_takes_tensor(b));
}

/* For `infer`: the result is a number of this dtype, which is bool, int64 or float64. */
static inline void
infer_number(Operand *result, DType dtype)
{
	result->kind = OPERAND_NUMBER;
	result->tensor.dtype = dtype;
	result->tensor.shape.rank = 0;
}

/* `row` with a leading axis of `rows`. Its rank must be below MAX_RANK. */
Tensor tensor_of_rows(const Tensor *row, size_t rows);

/*
 * A tensor argument. In a batch, one that differs from row to row has the rows as a leading axis.
 */
static inline Tensor
call_tensor(const Call *call, int index)
{
	const Operand *operand = call->args[index];

	return call->rows > 0 && operand->is_batched ? tensor_of_rows(&operand->tensor, call->rows)
												 : operand->tensor;
}

/* An option that is an axis of the first argument, as an axis of call_tensor(call, 0). */
static inline bool
call_axis(Context *cx, const Call *call, int index, i64 if_absent, int *axis)
{
	TRY(shape_axis(cx, call->args[0]->tensor.shape.rank, option_or(call->args[index], if_absent),
				   axis));
	*axis += call->rows > 0;
	return true;
}
