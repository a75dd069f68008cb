/* A call site that evaluates a graph on SQL arguments. */
#include "pg/functions/site.h"

#include "pg/arguments.h"
#include "pg/functions/models.h"
#include "pg/gpu_mark.h"
#include "pg/rows.h"
#include "pg/storage/fetch.h"
#include "pg/type/casts_in.h"

#include "nodes/primnodes.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"

static bool
is_integer_type(Oid type)
{
	return type == INT2OID || type == INT4OID || type == INT8OID;
}

static Reading
reading_for_tensor(ParameterType parameter, Oid type, bool is_tensor)
{
	if (is_tensor)
		return parameter == PARAMETER_HEADER ? READING_HEADER
			   : parameter == PARAMETER_PART ? READING_PART
											 : READING_TENSOR;
	if (is_number_type(type))
		return READING_NUMBER;
	/* A literal that is passed as "any" has no type. */
	if (type == UNKNOWNOID)
		return READING_TENSOR_TEXT;
	if (parameter != PARAMETER_INDICES)
		return READING_REFUSED;
	if (type == TEXTOID)
		return READING_TENSOR_TEXT;
	return is_number_type(get_element_type(type)) ? READING_ARRAY : READING_REFUSED;
}

static Reading
reading_for(ParameterType parameter, Oid type, bool is_tensor)
{
	switch (parameter)
	{
		case PARAMETER_NUMBER:
			return is_number_type(type) || type == TEXTOID ? READING_NUMBER : READING_REFUSED;
		case PARAMETER_FEATURE:
			return is_tensor			 ? READING_TENSOR
				   : type_is_array(type) ? READING_FEATURES
										 : READING_FEATURE;
		case PARAMETER_LABEL:
			return READING_LABEL;
		case PARAMETER_LABELS:
			return READING_LABELS;
		case PARAMETER_TOKENS:
			return type == TEXTARRAYOID ? READING_TOKENS : READING_REFUSED;
		case PARAMETER_CATEGORIES:
			return type_is_array(type) ? READING_CATEGORIES : READING_REFUSED;
		case PARAMETER_TEXT:
			return type == TEXTOID ? READING_TEXT : READING_REFUSED;
		case PARAMETER_MODEL:
			return is_model_type(type) ? READING_MODEL : READING_REFUSED;
		case PARAMETER_INTEGER:
			return is_integer_type(type) ? READING_INTEGER : READING_REFUSED;
		case PARAMETER_FLAG:
			return type == BOOLOID || type == INT4OID ? READING_INTEGER : READING_REFUSED;
		case PARAMETER_DTYPE:
			return type == TEXTOID ? READING_DTYPE : READING_REFUSED;
		case PARAMETER_LIST:
			return type == INT4OID || type == INT4ARRAYOID || type == TEXTOID ? READING_LIST
																			  : READING_REFUSED;
		default:
			return reading_for_tensor(parameter, type, is_tensor);
	}
}

/* A program from SQL can pair labels and categories of any two types. */
static void
link_labels(const Operator *op, SiteInput *labels, const SiteInput *categories)
{
	Oid expected = labels->reading == READING_LABELS
					   ? categories->type
					   : getBaseType(get_element_type(categories->type));

	if (labels->type != expected)
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("%s() cannot look for %s in %s", op->name,
							   format_type_be(labels->type), format_type_be(categories->type))));
	labels->categories = categories->categories;
}

/* These inputs depend on their place in a call. An input's node is its number. */
static void
start_encoder_inputs(CallSite *site)
{
	const Graph *graph = &site->expression->graph;

	for (int node = graph->input_count; node < graph->node_count; node++)
	{
		const GraphNode *call = &graph->nodes[node];

		for (int i = 0; call->kind == NODE_CALL && i < call->arg_count; i++)
		{
			const int *arguments = graph_arguments(graph, node);

			if (arguments[i] >= graph->input_count)
				continue;

			SiteInput *input = &site->inputs[arguments[i]];

			if (input->reading == READING_FEATURE || input->reading == READING_FEATURES)
				input->feature = feature_column(input->type, site->result_type, i + 1);
			if (input->reading == READING_CATEGORIES)
				link_labels(call->op, &site->inputs[arguments[i - 1]], input);
			site->has_categories |= input->reading == READING_CATEGORIES;
		}
	}
}

/* A row may have dozens of such columns, and they need a shorter loop than other inputs. */
static void
order_inputs(CallSite *site, int count)
{
	int placed = 0;

	site->order = MemoryContextAlloc(site->memory, sizeof(u16) * (size_t) count);
	for (int wants_features = 1; wants_features >= 0; wants_features--)
	{
		site->feature_count = placed;
		for (int i = 0; i < count; i++)
			if ((site->inputs[i].reading == READING_FEATURE && !site->inputs[i].is_literal) ==
				wants_features)
				site->order[placed++] = (u16) i;
	}
	site->order_end = site->order + count;
}

CallSite *
site_create(Context *cx, FunctionCallInfo fcinfo, const Graph *graph, int first_argument,
			MemoryContext memory)
{
	CallSite *site = MemoryContextAllocZero(
		memory, offsetof(CallSite, inputs) + sizeof(SiteInput) * (size_t) graph->input_count);

	site->memory = memory;
	site->result_type = get_func_rettype(fcinfo->flinfo->fn_oid);
	site->first_argument = first_argument;
	site->has_gpu_mark = call_has_gpu_mark(fcinfo->flinfo->fn_expr);
	CHECK(expression_create(cx, memory, graph, &site->expression));
	for (int i = 0; i < graph->input_count; i++)
	{
		SiteInput *input = &site->inputs[i];
		Node *argument = argument_expression(fcinfo, first_argument + i);
		Oid type = argument_type(fcinfo, first_argument + i);
		/*
		 * Only a function that returns a tensor takes "any", and so may get other extensions'
		 * types.
		 */
		bool is_tensor =
			site_returns_tensor(site) ? type == site->result_type : type >= FirstNormalObjectId;

		input->type = type;
		input->is_by_value = !is_tensor && get_typbyval(type);
		input->reading = reading_for(site->expression->graph.nodes[i].input.type, type, is_tensor);
		input->is_literal = argument != NULL && IsA(argument, Const);
		if (input->reading == READING_REFUSED)
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							first_argument == 0
								? errmsg("argument %d of %s() cannot be of type %s", i + 1,
										 graph->nodes[graph->root].op->name, format_type_be(type))
								: errmsg("input $%d of the program cannot be of type %s", i + 1,
										 format_type_be(type))));
		if (input->is_literal &&
			(input->reading == READING_HEADER || input->reading == READING_PART))
			input->reading = READING_TENSOR;
		if (is_tensor)
			operand_source_start(&input->source, argument, memory);
		if (input->reading == READING_MODEL)
			input->models = model_source_create(argument, memory);
		if (input->reading == READING_CATEGORIES)
			input->categories = categories_create(type, PG_GET_COLLATION(), argument, memory);
	}
	start_encoder_inputs(site);
	order_inputs(site, graph->input_count);
	return site;
}

static void
set_tensor(Operand *operand, const Tensor *tensor)
{
	operand->kind = OPERAND_TENSOR;
	operand->tensor = *tensor;
	operand->cached = NULL;
	operand->may_overwrite = false;
}

/* A literal is converted once, into memory that lasts as long as the site. */
static void
read_converted(Context *cx, const CallSite *site, const SiteInput *input, Datum datum,
			   Operand *operand)
{
	MemoryContext before =
		MemoryContextSwitchTo(input->is_literal ? site->memory : CurrentMemoryContext);

	if (input->type == UNKNOWNOID)
		datum = CStringGetTextDatum(DatumGetCString(datum));

	Tensor tensor = input->reading == READING_FEATURES
						? features_of_array(cx, &input->feature, datum)
					: input->reading == READING_ARRAY ? tensor_of_array(cx, datum)
													  : tensor_of_text(cx, datum);

	MemoryContextSwitchTo(before);
	if (input->is_literal)
		context_keep(cx, tensor.stored);
	set_tensor(operand, &tensor);
}

static void
read_text(const CallSite *site, SiteInput *input, Datum datum, Operand *operand)
{
	const text *given = DatumGetTextPP(datum);
	text *last = input->last_text;
	size_t size = VARSIZE_ANY(given);

	if (last == NULL || VARSIZE_ANY(last) != size || memcmp(last, given, size) != 0)
	{
		input->last_text = memcpy(MemoryContextAlloc(site->memory, size), given, size);
		input->text_count++;
		if (last != NULL)
			pfree(last);
	}
	operand_set_text(operand, VARDATA_ANY(input->last_text), VARSIZE_ANY_EXHDR(input->last_text),
					 input->text_count);
}

static void
read_part(Context *cx, SiteInput *input, Datum datum, Operand *operand)
{
	operand->unfetched = NULL;
	if (!is_read_in_parts(datum))
	{
		operand_fetch(cx, &input->source, datum, operand);
		return;
	}
	input->partial = partial_open(cx, datum);
	set_tensor(operand, &input->partial.tensor);
	operand->unfetched = &input->partial;
}

static void
read_number(Context *cx, ParameterType parameter, Oid type, Datum datum, Operand *operand)
{
	set_number_operand(cx, operand, datum, type);
	/* An operator converts a number parameter itself, and names the dtype if it does not fit. */
	if (operand->number.overflow && parameter != PARAMETER_NUMBER)
		CHECK(number_convert(cx, &operand->number, DT_f64, CAST_EXPLICIT, &operand->element));
}

static void
read_datum(Context *cx, CallSite *site, int index, Datum datum)
{
	SiteInput *input = &site->inputs[index];
	Operand *operand = &site->expression->operands[index];
	Tensor header;
	Shape list;

	switch (input->reading)
	{
		case READING_TENSOR:
			operand_fetch(cx, &input->source, datum, operand);
			break;
		case READING_HEADER:
			header = header_of_datum(cx, datum);
			set_tensor(operand, &header);
			break;
		case READING_PART:
			read_part(cx, input, datum, operand);
			break;
		case READING_TEXT:
			read_text(site, input, datum, operand);
			break;
		case READING_MODEL:
			operand_set_model(operand, &model_fetch(cx, input->models, datum)->model);
			break;
		case READING_NUMBER:
			read_number(cx, site->expression->graph.nodes[index].input.type, input->type, datum,
						operand);
			break;
		case READING_INTEGER:
			operand_set_option(operand, integer_of_datum(datum, input->type));
			break;
		case READING_DTYPE:
			operand_set_option(operand, dtype_of_datum(cx, datum));
			break;
		case READING_LIST:
			list = list_of_datum(cx, datum, input->type);
			operand_set_list(operand, &list);
			break;
		case READING_CATEGORIES:
			CHECK(categories_read(cx, input->categories, datum));
			operand_set_option(operand, input->categories->count);
			break;
		default:
			read_converted(cx, site, input, datum, operand);
	}
}

static inline void
read_feature(Context *cx, const SiteInput *input, NullableDatum number, Operand *operand)
{
	operand->element.as_f32 = feature_of_number(cx, number, input->type);
	if (unlikely(operand->kind != OPERAND_TENSOR || operand->tensor.data != &operand->element))
		set_tensor(operand, &(Tensor){.dtype = DT_f32, .count = 1, .data = &operand->element});
}

void
site_read_input(Context *cx, CallSite *site, int index, NullableDatum argument)
{
	SiteInput *input = &site->inputs[index];
	Operand *operand = &site->expression->operands[index];

	/* Codes last for one call, even those of a literal. */
	if (reads_codes(input))
	{
		input->codes = input_codes(cx, input, argument);
		operand_set_codes(operand, &input->codes);
		return;
	}
	if (input->reading == READING_FEATURE)
		read_feature(cx, input, argument, operand);
	else if (argument.isnull)
		operand->kind = OPERAND_ABSENT;
	else
		read_datum(cx, site, index, argument.value);
	/* A literal tensor that had to be unpacked lies in memory that lasts for this call only. */
	operand->is_constant =
		input->is_literal && (input->reading != READING_TENSOR || argument.isnull ||
							  PointerGetDatum(operand->tensor.stored) == argument.value);
}

/* For v * v, the second argument shares what was fetched for the first. */
static bool
share_earlier_input(const CallSite *site, const NullableDatum *args, int index)
{
	Operand *operands = site->expression->operands;

	for (int i = 0; i < index; i++)
		if (args[i].value == args[index].value && site->inputs[i].reading == READING_TENSOR)
		{
			set_tensor(&operands[index], &operands[i].tensor);
			return true;
		}
	return false;
}

static __attribute__((noinline)) bool
nulls_make_result_null(Context *cx, const CallSite *site, const NullableDatum *args)
{
	const Graph *graph = &site->expression->graph;
	bool nulls[MAX_ARGUMENTS];
	bool is_null = false;

	for (int i = 0; i < graph->input_count; i++)
		nulls[i] = input_is_null(&site->inputs[i], args[i]);
	CHECK(graph_propagate_nulls(cx, graph, nulls, &is_null));
	return is_null;
}

/* tensor_fused() returns a number as a tensor. For one element, tensor_result() would be slow. */
static Datum
tensor_of_result(const Operand *number)
{
	size_t size = HEADER_BYTES(0) + dtype_size(number->tensor.dtype);
	char *stored = palloc(HEADER_BYTES(0) + sizeof(Element));

	tensor_write_header(&number->tensor, (StoredHeader *) stored);
	SET_VARSIZE(stored, size);
	memcpy(stored + HEADER_BYTES(0), &number->element, sizeof(Element));
	return PointerGetDatum(stored);
}

static __attribute__((noinline)) void
read_categories(Context *cx, CallSite *site, const NullableDatum *args)
{
	for (const u16 *i = site->order + site->feature_count; i < site->order_end; i++)
		if (site->inputs[*i].reading == READING_CATEGORIES &&
			!site->expression->operands[*i].is_constant)
			site_read_input(cx, site, *i, args[*i]);
}

static __attribute__((noinline)) void
read_features(Context *cx, CallSite *site, const NullableDatum *args)
{
	Operand *operands = site->expression->operands;

	for (const u16 *i = site->order, *end = i + site->feature_count; i < end; i++)
		read_feature(cx, &site->inputs[*i], args[*i], &operands[*i]);
}

static __attribute__((noinline)) Datum
row_of_results(Context *cx, Expression *expression, FunctionCallInfo fcinfo)
{
	Tensor results[MAX_RESULTS];
	Datum values[MAX_RESULTS];

	CHECK(expression_run_all(cx, expression, results));
	for (int i = 0; i < expression->graph.nodes[expression->graph.root].op->result_count; i++)
		values[i] = tensor_datum(cx, &results[i]);
	context_release(cx, 0);
	return end_call(cx, row_datum(fcinfo, values));
}

Datum
site_call(Context *cx, CallSite *site, FunctionCallInfo fcinfo)
{
	Expression *expression = site->expression;
	const NullableDatum *args = fcinfo->args + site->first_argument;
	const u16 *others = site->order + site->feature_count;
	int count = expression->varying_inputs;
	bool has_null = false;

	site_choose_host(cx, site);
	/* A feature that is NULL becomes NaN. */
	for (const u16 *other = others; other < site->order_end && *other < count; other++)
		has_null |= args[*other].isnull;
	if (unlikely(has_null) && nulls_make_result_null(cx, site, args))
		PG_RETURN_NULL();
	if (unlikely(site->has_categories))
		read_categories(cx, site, args);
	if (unlikely(site->feature_count > 0))
		read_features(cx, site, args);
	for (const u16 *other = others; other < site->order_end && *other < count; other++)
	{
		int i = *other;
		SiteInput *input = &site->inputs[i];

		if (expression->operands[i].is_constant)
			continue;
		if (input->reading == READING_TENSOR && !input->is_literal && !args[i].isnull)
		{
			if (!VARATT_IS_EXTENDED(DatumGetPointer(args[i].value)) ||
				!share_earlier_input(site, args, i))
				operand_fetch(cx, &input->source, args[i].value, &expression->operands[i]);
		}
		else if (input->reading != READING_CATEGORIES)
			site_read_input(cx, site, i, args[i]);
	}
	if (unlikely(site->result_type == RECORDOID))
		return row_of_results(cx, expression, fcinfo);
	CHECK(expression_run(cx, expression));
	for (const u16 *other = others; other < site->order_end && *other < count; other++)
		finish_prefetch(&site->inputs[*other].source.lookahead);

	const Operand *result = expression_result(expression);

	if (!site_returns_tensor(site))
		return end_call(cx, site_number_result(site, result->tensor.data));
	return result->kind == OPERAND_NUMBER ? end_call(cx, tensor_of_result(result))
										  : tensor_result(cx, &result->tensor);
}
