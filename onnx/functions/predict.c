/*
 * Running a model on tensors: onnx_predict(), onnx_output(), onnx_label() and their forms for rows.
 */
#include "onnx/functions/columns.h"
#include "onnx/functions/rows.h"
#include "onnx/text/utf8.h"

#include "core/base/convert.h"
#include "core/base/element_text.h"

#include "common/hashfn.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

/* Rows share a run up to this many input elements, so that its tensors stay near the cache. */
#define RUN_ELEMENTS 65536

typedef enum Wanted
{
	WANT_PREDICTION,
	WANT_NAMED_OUTPUT,
	WANT_LABEL
} Wanted;

/* One of the SQL functions. */
typedef struct Function
{
	Wanted wanted;
	/* Whether its inputs are the columns of one argument. */
	bool takes_row;
} Function;

/* What the rows of one run have in common. */
typedef struct Call
{
	Model *model;
	Session *session;
	Wanted wanted;
	bool takes_row;
	Columns *columns;
	Port *output;
	/* Whether the inputs are one axis short. */
	bool adds_axis;
} Call;

typedef struct Row
{
	int position;
	const Tensor *inputs;
	Datum result;
} Row;

static int
first_input_argument(Wanted wanted)
{
	return wanted == WANT_NAMED_OUTPUT ? 2 : 1;
}

/* The inputs after the third are declared as "any", so that they are not copied into an array. */
static void
check_variadic_inputs(FunctionCallInfo fcinfo, Wanted wanted)
{
	int first = first_input_argument(wanted);

	if (fcinfo->flinfo->fn_extra != NULL)
		return;
	for (int i = first + 3; i < fcinfo->nargs; i++)
	{
		Oid type = get_fn_expr_argtype(fcinfo->flinfo, i);

		if (!OidIsValid(type) ||
			getBaseType(type) != getBaseType(get_fn_expr_argtype(fcinfo->flinfo, first)))
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("input %d of the model must be a tensor, not %s", i - first + 1,
								   OidIsValid(type) ? format_type_be(type) : "unknown"),
							errhint("Cast it with ::tensor.")));
	}
}

static bool
is_wanted(const Port *port, Wanted wanted, const char *name, size_t length)
{
	if (wanted == WANT_NAMED_OUTPUT)
		return strlen(port->name) == length && memcmp(port->name, name, length) == 0;
	if (port->dtype == DT_NONE)
		return wanted == WANT_LABEL && port->is_string;
	return dtype_is_float(port->dtype) == (wanted == WANT_PREDICTION);
}

/* `name` is in UTF-8, and matters only for a named output. */
static bool
choose_output(Context *cx, Call *call, const char *name, size_t length)
{
	const Session *session = call->session;
	Port *output = call->wanted == WANT_PREDICTION ? &session->outputs[0] : NULL;

	for (int i = session->output_count - 1; i >= 0; i--)
		if (is_wanted(&session->outputs[i], call->wanted, name, length))
			output = &session->outputs[i];
	call->output = output;
	if (output != NULL && (output->dtype != DT_NONE || call->wanted == WANT_LABEL))
		return true;

	if (output != NULL)
		error_set(cx, STATUS_PARAMETER, "output \"%s\" is not a tensor of numbers",
				  PORT_NAME(output));
	else if (call->wanted == WANT_LABEL)
		error_set(cx, STATUS_PARAMETER, "the model has no output of strings or integers");
	else
		error_set(cx, STATUS_PARAMETER, "the model has no output \"%s\"",
				  excerpt(name, length).text);
	return FAIL_HINT(cx, output != NULL && output->is_string
							 ? "Read strings with onnx_label()."
							 : "The view onnx_models lists the outputs.");
}

/* `skipped` is 1 if the model's batch axis is to be added, and otherwise 0. */
static bool
shape_fits(const Shape *declared, int skipped, const Shape *given)
{
	TRY(given->rank + skipped == declared->rank);
	TRY(skipped == 0 || declared->lengths[0] == -1 || declared->lengths[0] == 1);
	for (int axis = skipped; axis < declared->rank; axis++)
		TRY(declared->lengths[axis] == -1 ||
			declared->lengths[axis] == given->lengths[axis - skipped]);
	return true;
}

/* The first input with a declared shape decides whether a batch axis is added to all such. */
static bool
fit_inputs(Context *cx, Call *call, const Tensor *inputs)
{
	bool is_decided = false;

	call->adds_axis = false;
	for (int i = 0; i < call->session->input_count; i++)
	{
		const Port *port = &call->session->inputs[i];

		if (port->shape.rank == 0)
			continue;
		if (!is_decided)
			call->adds_axis = inputs[i].shape.rank == port->shape.rank - 1;
		is_decided = true;
		if (shape_fits(&port->shape, call->adds_axis, &inputs[i].shape))
			continue;
		error_set(cx, STATUS_DATA, "input \"%s\" of the model must have shape %s, not %s",
				  PORT_NAME(port), shape_text(&port->shape).text,
				  shape_text(&inputs[i].shape).text);
		return FAIL_HINT(cx, "A length of -1 is free. To run the model on one row, leave out the "
							 "first axis of every input.");
	}
	return true;
}

static char *
list_inputs(const Session *session)
{
	StringInfoData list;

	initStringInfo(&list);
	for (int i = 0; i < session->input_count; i++)
		appendStringInfo(&list, "%s%s", i > 0 ? ", " : "", port_describe(&session->inputs[i]));
	return list.data;
}

static void
check_tensor_inputs(const Session *session, int given)
{
	const char *hint = "onnx_predict_row() and onnx_label_row() take each input from a column.";
	int wanted = session->input_count;

	if (given != wanted)
		ereport(ERROR, (errcode(ERRCODE_DATA_EXCEPTION),
						errmsg("the model takes %d input%s, not %d", wanted, wanted == 1 ? "" : "s",
							   given),
						errdetail("It takes %s.", list_inputs(session)),
						wanted > given ? errhint("%s", hint) : 0));
	for (int i = 0; i < wanted; i++)
		if (session->inputs[i].is_string)
			ereport(ERROR, (errcode(ERRCODE_DATA_EXCEPTION),
							errmsg("input \"%s\" of the model must be text, not a tensor",
								   PORT_NAME(&session->inputs[i])),
							errhint("%s", hint)));
}

/* `arguments` are those of any one row. */
static Call
start_call(Context *cx, Model *model, Function function, const NullableDatum *arguments, int count)
{
	Call call = {model, &model->session, function.wanted, .takes_row = function.takes_row};
	const char *name = "";
	size_t length = 0;

	if (function.wanted == WANT_NAMED_OUTPUT)
	{
		name = TextDatumGetCString(arguments[1].value);
		length = strlen(name);
		name = to_utf8(name, &length);
	}
	CHECK(choose_output(cx, &call, name, length));
	if (!function.takes_row)
		check_tensor_inputs(call.session, count - first_input_argument(function.wanted));
	return call;
}

/* They stay in the current memory context, so that the Context has room for the runs. */
static size_t
open_inputs(Context *cx, Call *call, const NullableDatum *arguments, Tensor *inputs)
{
	const NullableDatum *given = &arguments[first_input_argument(call->wanted)];
	size_t bytes = sizeof(Tensor) * (size_t) call->session->input_count;

	if (call->takes_row)
		return bytes + columns_read(cx, call->session, &call->columns, given->value, inputs);
	for (int i = 0; i < call->session->input_count; i++)
		bytes += open_kept_tensor(cx, given[i].value, &inputs[i]);
	return bytes;
}

/* One input of each row, in the model's dtype, along a new first axis if one is added. */
static bool
stack_input(Context *cx, const Call *call, int input, const Row *rows, int count, Tensor *stacked)
{
	const Port *port = &call->session->inputs[input];
	const Tensor *first = &rows[0].inputs[input];
	size_t row_bytes = first->count * port_element_size(port);
	Shape shape = first->shape;

	if (call->adds_axis && port->shape.rank > 0)
	{
		shape = (Shape){first->shape.rank + 1, {count}};
		memcpy(&shape.lengths[1], first->shape.lengths, sizeof(i32) * (size_t) first->shape.rank);
	}
	TRY(tensor_new(cx, port->is_string ? DT_u64 : port->dtype, &shape, stacked));
	stacked->dtype = port->dtype;
	for (int row = 0; row < count; row++)
	{
		const Tensor *given = &rows[row].inputs[input];
		char *place = (char *) stacked->data + (size_t) row * row_bytes;

		if (port->is_string)
			memcpy(place, given->data, row_bytes);
		else if (!convert_elements(cx, place, port->dtype, given->data, given->dtype, given->count,
								   CAST_ASSIGN))
			return fail_conversion(cx, port, dtype_name(given->dtype));
	}
	return true;
}

static bool
string_label(Context *cx, size_t index, Datum *result)
{
	char *label = NULL;
	size_t length = 0;

	TRY(session_output_string(cx, index, &label, &length));
	if (length >= MaxAllocSize - VARHDRSZ || !pg_verify_mbstr(PG_UTF8, label, (int) length, true))
		return FAIL(cx, STATUS_DATA, "the model's label is not valid UTF-8");
	if (needs_no_conversion(label, length))
		*result = PointerGetDatum(cstring_to_text_with_len(label, (int) length));
	else
		*result =
			CStringGetTextDatum(pg_any_to_server(pnstrdup(label, length), (int) length, PG_UTF8));
	context_drop(cx, label);
	return true;
}

/* The result of the row whose part of the output has this shape, and starts at element `first`. */
static bool
make_result(Context *cx, const Call *call, const Tensor *output, const Shape *shape, size_t first,
			Datum *result)
{
	Tensor part;

	if (call->wanted != WANT_LABEL)
	{
		TRY(tensor_from_data(cx, output->dtype, shape, tensor_at(output, first), &part));
		*result = tensor_datum(cx, &part);
		return true;
	}
	if (shape_count(shape) != 1)
	{
		error_set(cx, STATUS_DATA, "the model gave labels of shape %s, not one label",
				  shape_text(shape).text);
		return FAIL_HINT(cx, "Give onnx_label() one row at a time.");
	}
	if (call->output->is_string)
		return string_label(cx, first, result);
	*result =
		CStringGetTextDatum(element_text(cx->host, output->dtype, tensor_at(output, first)).text);
	return true;
}

/* Identifies the output, and the shapes of a row's inputs. Never 0. */
static uint64
hash_shapes(const Call *call, const Row *row)
{
	uint64 hash = (uint64) (call->output - call->session->outputs);

	for (int i = 0; i < call->session->input_count; i++)
	{
		const Shape *shape = &row->inputs[i].shape;

		hash = hash_bytes_extended((const unsigned char *) shape,
								   (int) sizeof(i32) * (1 + shape->rank), hash);
	}
	return hash | 1;
}

/* The proof that a model keeps rows apart holds for shapes on which a row alone succeeds. */
static bool
has_tried_alone(const Call *call, const Row *row)
{
	uint64 hash = hash_shapes(call, row);

	for (int i = 0; i < TRIED_SHAPES; i++)
		if (call->model->tried_shapes[i] == hash)
			return true;
	return false;
}

/* More than one row must be of equal shapes, and one axis short. */
static bool
run_rows(Context *cx, const Call *call, Row *rows, int count)
{
	Tensor *inputs = NULL;
	Tensor output;

	TRY(ALLOCATE(cx, inputs, call->session->input_count));
	for (int i = 0; i < call->session->input_count; i++)
		TRY(stack_input(cx, call, i, rows, count, &inputs[i]));
	TRY(session_run(cx, call->session, inputs, call->output, &output));

	Shape shape = output.shape;

	if (call->adds_axis && shape.rank > 0 && shape.lengths[0] == count)
	{
		memmove(shape.lengths, &shape.lengths[1], sizeof(i32) * (size_t) --shape.rank);
		if (count == 1 && !has_tried_alone(call, rows))
			call->model->tried_shapes[call->model->tried_count++ % TRIED_SHAPES] =
				hash_shapes(call, rows);
	}
	else if (count > 1)
		return FAIL(cx, STATUS_DATA, "the output has no batch axis");
	for (int row = 0; row < count; row++)
		TRY(make_result(cx, call, &output, &shape, (size_t) row * shape_count(&shape),
						&rows[row].result));
	return true;
}

static Datum
compute_row(Context *cx, const BoundModel *bound, FunctionCallInfo fcinfo, Function function)
{
	Call call = start_call(cx, bound->model, function, fcinfo->args, fcinfo->nargs);
	Tensor *inputs = palloc(sizeof(Tensor) * (size_t) call.session->input_count);
	Row row = {.inputs = inputs};

	open_inputs(cx, &call, fcinfo->args, inputs);
	CHECK(fit_inputs(cx, &call, inputs) && run_rows(cx, &call, &row, 1));
	return row.result;
}

/* Batches */

static bool
takes_any_batch_size(const Session *session)
{
	for (int i = 0; i < session->input_count; i++)
		TRY(session->inputs[i].shape.rank > 0 && session->inputs[i].shape.lengths[0] == -1);
	return true;
}

/* Returns how many of the group's rows it opened before the memory ran out. */
static int
open_rows(Context *cx, const RowGroup *group, Call *call, Row *rows)
{
	size_t input_count = (size_t) call->session->input_count;
	Tensor *input = palloc(sizeof(Tensor) * input_count * (size_t) group->count);
	NullableDatum arguments[FUNC_MAX_ARGS] = {0};
	int opened = 0;

	for (; opened < group->count && group_has_memory(group); opened++)
	{
		rows[opened] = (Row){.position = group->rows[opened], .inputs = input};
		get_arguments(group->batch, group->rows[opened], arguments);
		*group->bytes_used += open_inputs(cx, call, arguments, input);
		input += input_count;
	}
	return opened;
}

static bool
same_shapes(const Row *a, const Row *b, int input_count)
{
	for (int i = 0; i < input_count; i++)
		TRY(shape_equal(&a->inputs[i].shape, &b->inputs[i].shape));
	return true;
}

/* Moves rows with the first one's shapes to the front, and returns how many make the next run. */
static int
gather_run(const Call *call, Row *rows, int count)
{
	size_t elements = 0;
	size_t gathered = 1;

	for (int i = 0; i < call->session->input_count; i++)
		elements += rows[0].inputs[i].count;

	size_t most = has_tried_alone(call, &rows[0]) ? RUN_ELEMENTS / Max(elements, 1) : 1;

	for (int i = 1; i < count && gathered < most; i++)
		if (same_shapes(&rows[0], &rows[i], call->session->input_count))
		{
			Row row = rows[i];

			rows[i] = rows[gathered];
			rows[gathered++] = row;
		}
	return (int) gathered;
}

static bool
compute_group(const RowGroup *group, Function function)
{
	BEGIN_ONNX_CALL(cx);
	NullableDatum arguments[FUNC_MAX_ARGS] = {0};
	bool may_gain = false;

	get_arguments(group->batch, group->rows[0], arguments);

	Call call =
		start_call(cx, group->bound.model, function, arguments, group->batch->fcinfo->nargs);

	TRY(takes_any_batch_size(call.session));

	Row *rows = palloc(sizeof(Row) * (size_t) group->count);
	int opened = open_rows(cx, group, &call, rows);
	int mark = cx->held_count;

	for (int first = 0, count = 0; first < opened; first += count)
	{
		count = gather_run(&call, &rows[first], opened - first);
		CHECK(fit_inputs(cx, &call, rows[first].inputs));
		if (!call.adds_axis)
			continue;
		may_gain = true;
		if (first > 0 && !group_has_memory(group))
			break;
		if (run_rows(cx, &call, &rows[first], count))
			for (int row = first; row < first + count; row++)
				group_set_result(group, rows[row].position, rows[row].result);
		else
			raise_if_interrupted(cx);
		context_release(cx, mark);
	}
	return may_gain || opened == 0;
}

#define MODEL_FUNCTION(name, wanted, takes_row)                                              \
	static Datum name##_alone(Context *cx, const BoundModel *bound, FunctionCallInfo fcinfo) \
	{                                                                                        \
		return compute_row(cx, bound, fcinfo, (Function){wanted, takes_row});                \
	}                                                                                        \
	static bool name##_group(const RowGroup *group)                                          \
	{                                                                                        \
		return compute_group(group, (Function){wanted, takes_row});                          \
	}                                                                                        \
	ENTRY_POINT(name)                                                                        \
	{                                                                                        \
		check_variadic_inputs(fcinfo, wanted);                                               \
		return site_call(fcinfo, name##_alone);                                              \
	}                                                                                        \
	BATCH_ENTRY_POINT(name)                                                                  \
	{                                                                                        \
		check_variadic_inputs(batch->fcinfo, wanted);                                        \
		rows_compute(batch, first_input_argument(wanted), name##_group);                     \
	}

MODEL_FUNCTION(tensor_onnx_predict, WANT_PREDICTION, false)
MODEL_FUNCTION(tensor_onnx_output, WANT_NAMED_OUTPUT, false)
MODEL_FUNCTION(tensor_onnx_label, WANT_LABEL, false)
MODEL_FUNCTION(tensor_onnx_predict_row, WANT_PREDICTION, true)
MODEL_FUNCTION(tensor_onnx_label_row, WANT_LABEL, true)
