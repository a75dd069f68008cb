/* Running a model on tensors: onnx_predict(), onnx_output() and onnx_label(). */
#include "onnx/functions/rows.h"
#include "onnx/text/utf8.h"

#include "core/base/convert.h"
#include "core/base/element_text.h"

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

/* What the rows of one run have in common. */
typedef struct Call
{
	Session *session;
	Wanted wanted;
	Port *output;
	/* Whether the inputs are one axis short. */
	bool adds_axis;
	/* In a batch nothing may raise an error. */
	bool is_in_batch;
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
							errmsg("input %d of the model is not a tensor", i - first + 1),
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

static bool
check_input_count(Context *cx, const Call *call, FunctionCallInfo fcinfo)
{
	int given = fcinfo->nargs - first_input_argument(call->wanted);
	int wanted = call->session->input_count;

	if (given == wanted)
		return true;
	error_set(cx, STATUS_DATA, "the model takes %d input%s, not %d", wanted, wanted == 1 ? "" : "s",
			  given);
	return FAIL_HINT(cx, "The view onnx_models lists the inputs.");
}

/* Input number `input` of each row, in the model's dtype, along a new first axis if one is added.
 */
static bool
stack_input(Context *cx, const Call *call, int input, const Row *rows, int count, Tensor *stacked)
{
	const Port *port = &call->session->inputs[input];
	const Tensor *first = &rows[0].inputs[input];
	Shape shape = first->shape;

	if (call->adds_axis && port->shape.rank > 0)
	{
		shape = (Shape){first->shape.rank + 1, {count}};
		memcpy(&shape.lengths[1], first->shape.lengths, sizeof(i32) * (size_t) first->shape.rank);
	}
	TRY(tensor_new(cx, port->dtype, &shape, stacked));
	for (int row = 0; row < count; row++)
		TRY(convert_elements(cx, tensor_at(stacked, (size_t) row * first->count), port->dtype,
							 rows[row].inputs[input].data, rows[row].inputs[input].dtype,
							 first->count, CAST_ASSIGN));
	return true;
}

static bool
string_label(Context *cx, const Call *call, size_t index, Datum *result)
{
	char *label = NULL;
	size_t length = 0;

	TRY(session_output_string(cx, index, &label, &length));
	if (length >= MaxAllocSize - VARHDRSZ || !pg_verify_mbstr(PG_UTF8, label, (int) length, true))
		return FAIL(cx, STATUS_DATA, "the model's label is not valid UTF-8");
	if (needs_no_conversion(label, length))
		*result = PointerGetDatum(cstring_to_text_with_len(label, (int) length));
	else if (call->is_in_batch)
		return FAIL(cx, STATUS_DATA, "converting the label may fail");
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
		return string_label(cx, call, first, result);
	*result =
		CStringGetTextDatum(element_text(cx->host, output->dtype, tensor_at(output, first)).text);
	return true;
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
		call->output->follows_batch = true;
	}
	else if (count > 1)
		return FAIL(cx, STATUS_DATA, "the output has no batch axis");
	for (int row = 0; row < count; row++)
		TRY(make_result(cx, call, &output, &shape, (size_t) row * shape_count(&shape),
						&rows[row].result));
	return true;
}

static Datum
compute_row(Context *cx, const BoundModel *bound, FunctionCallInfo fcinfo, Wanted wanted)
{
	Call call = {.session = &bound->model->session, .wanted = wanted};
	Tensor *inputs = NULL;
	const char *name = "";
	size_t length = 0;

	if (wanted == WANT_NAMED_OUTPUT)
	{
		name = TextDatumGetCString(PG_GETARG_DATUM(1));
		length = strlen(name);
		name = to_utf8(name, &length);
	}
	CHECK(choose_output(cx, &call, name, length) && check_input_count(cx, &call, fcinfo));
	CHECK(ALLOCATE(cx, inputs, call.session->input_count));
	for (int i = 0; i < call.session->input_count; i++)
		inputs[i] = tensor_arg(cx, fcinfo, first_input_argument(wanted) + i);

	Row row = {.inputs = inputs};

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
open_rows(Context *cx, const RowGroup *group, const Call *call, Row *rows)
{
	size_t input_count = (size_t) call->session->input_count;
	Tensor *input = palloc(sizeof(Tensor) * input_count * (size_t) group->count);
	int opened = 0;

	for (; opened < group->count && group_has_memory(group); opened++)
	{
		rows[opened] = (Row){.position = group->rows[opened], .inputs = input};
		for (size_t i = 0; i < input_count; i++, input++)
		{
			int argument = first_input_argument(call->wanted) + (int) i;
			Datum value = batch_argument(group->batch, argument, group->rows[opened]).value;

			open_datum(cx, value, input);
			/* A copy stays in the batch's memory, so that the Context has room for the runs. */
			context_keep(cx, input->stored);
			*group->bytes_used += sizeof(Tensor);
			if (PointerGetDatum(input->stored) != value)
				*group->bytes_used += tensor_bytes(input);
		}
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

	/* Until one row has shown otherwise, the output's first axis may match a batch by chance. */
	size_t most = call->output->follows_batch ? RUN_ELEMENTS / Max(elements, 1) : 1;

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
compute_group(const RowGroup *group, Wanted wanted)
{
	BEGIN_ONNX_CALL(cx);
	Call call = {.session = &group->bound.model->session, .wanted = wanted, .is_in_batch = true};
	const char *name = "";
	bool may_gain = false;

	if (wanted == WANT_NAMED_OUTPUT)
		name = TextDatumGetCString(batch_argument(group->batch, 1, group->rows[0]).value);
	TRY(needs_no_conversion(name, strlen(name)) && choose_output(cx, &call, name, strlen(name)));
	TRY(check_input_count(cx, &call, group->batch->fcinfo) && takes_any_batch_size(call.session));

	Row *rows = palloc(sizeof(Row) * (size_t) group->count);
	int opened = open_rows(cx, group, &call, rows);
	int mark = cx->held_count;

	for (int first = 0, count = 0; first < opened; first += count)
	{
		count = gather_run(&call, &rows[first], opened - first);
		if (!fit_inputs(cx, &call, rows[first].inputs) || !call.adds_axis)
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

#define MODEL_FUNCTION(name, wanted)                                                       \
	static Datum name##_row(Context *cx, const BoundModel *bound, FunctionCallInfo fcinfo) \
	{                                                                                      \
		return compute_row(cx, bound, fcinfo, wanted);                                     \
	}                                                                                      \
	static bool name##_group(const RowGroup *group)                                        \
	{                                                                                      \
		return compute_group(group, wanted);                                               \
	}                                                                                      \
	ENTRY_POINT(name)                                                                      \
	{                                                                                      \
		check_variadic_inputs(fcinfo, wanted);                                             \
		return site_call(fcinfo, name##_row);                                              \
	}                                                                                      \
	BATCH_ENTRY_POINT(name)                                                                \
	{                                                                                      \
		check_variadic_inputs(batch->fcinfo, wanted);                                      \
		rows_compute(batch, first_input_argument(wanted), name##_group);                   \
	}

MODEL_FUNCTION(tensor_onnx_predict, WANT_PREDICTION)
MODEL_FUNCTION(tensor_onnx_output, WANT_NAMED_OUTPUT)
MODEL_FUNCTION(tensor_onnx_label, WANT_LABEL)
