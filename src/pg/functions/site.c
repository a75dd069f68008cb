/* A call site that evaluates an Expression from SQL arguments. */
#include "pg/functions/site.h"

#include "pg/arguments.h"

#include "catalog/pg_type.h"
#include "utils/builtins.h"

static bool
type_fits_role(Oid type, char role, Oid tensor_type)
{
	switch (role)
	{
		case 'T':
			return type == tensor_type || is_number_type(type);
		case 's':
			return type == tensor_type;
		case 'n':
			return is_number_type(type);
		case 'v':
			return type == TEXTOID || is_number_type(type);
		case 'f':
			return type == BOOLOID || type == INT4OID;
		case 'a':
			return type == INT4ARRAYOID;
		default:
			return type == TEXTOID;
	}
}

Site *
site_create(Context *cx, FunctionCallInfo fcinfo, const Program *program, int first_argument,
			Oid tensor_type, MemoryContext memory)
{
	Site *site = MemoryContextAllocZero(
		memory, offsetof(Site, inputs) + sizeof(SiteInput) * (size_t) program->input_count);
	bool wants_expendable = !program_has_product(program);

	site->tensor_type = tensor_type;
	site->first_argument = first_argument;
	for (int i = 0; i < program->input_count; i++)
	{
		SiteInput *input = &site->inputs[i];

		input->type = argument_type(fcinfo, first_argument + i);
		if (!type_fits_role(input->type, program->roles[i], tensor_type))
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("input $%d of the program cannot be of type %s", i + 1,
								   format_type_be(input->type))));
		operand_cache_start(&input->cache, fcinfo, first_argument + i, memory);
		input->cache.wants_expendable = wants_expendable;
	}
	CHECK(expression_create(cx, memory, program, &site->expression));
	return site;
}

static void
fetch_other(Context *cx, Oid type, char role, Datum datum, Operand *operand)
{
	if (role == 'd' || role == 'e')
		operand_set_option(operand, dtype_of_datum(cx, datum));
	else if (role == 'f')
		operand_set_option(operand, type == BOOLOID ? DatumGetBool(datum) : DatumGetInt32(datum));
	else if (role == 'a')
	{
		operand->kind = OPERAND_OPTION;
		operand->tensor.shape = shape_of_datum(cx, datum);
	}
	else
	{
		set_number_operand(cx, operand, datum, type);
		if (operand->number.overflow && role != 'v')
			CHECK(number_convert(cx, &operand->number, DT_f64, CAST_EXPLICIT, &operand->element));
	}
}

/* An earlier input that is this very value, as in v * v, and was fetched whole; or -1. */
static int
fetched_before(const Site *site, const NullableDatum *args, int index)
{
	for (int i = 0; i < index; i++)
		if (args[i].value == args[index].value && site->inputs[i].type == site->tensor_type &&
			site->expression->program.roles[i] == 'T')
			return i;
	return -1;
}

static inline void
fetch_tensor(Context *cx, Site *site, const NullableDatum *args, int index)
{
	SiteInput *input = &site->inputs[index];
	Operand *operand = &site->expression->operands[index];
	bool extended = VARATT_IS_EXTENDED(DatumGetPointer(args[index].value));
	int twin = extended ? fetched_before(site, args, index) : -1;

	if (site->expression->program.roles[index] == 's' || twin >= 0)
	{
		operand->kind = OPERAND_TENSOR;
		operand->memo = NULL;
		operand->expendable = false;
		operand->tensor = twin >= 0 ? site->expression->operands[twin].tensor
									: header_of_datum(cx, args[index].value);
	}
	else
		operand_cache_fetch(cx, &input->cache, args[index].value, operand);
	input->settled = input->cache.constant && operand->memo == &input->cache.constant_memo;
}

bool
site_fetch(Context *cx, Site *site, FunctionCallInfo fcinfo)
{
	const Program *program = &site->expression->program;
	const NullableDatum *args = fcinfo->args + site->first_argument;

	for (int i = 0; i < program->input_count; i++)
		if (args[i].isnull && !role_is_optional(program->roles[i]))
			return false;
	for (int i = 0; i < program->input_count; i++)
	{
		SiteInput *input = &site->inputs[i];

		if (input->settled)
			continue;
		if (input->type == site->tensor_type)
			fetch_tensor(cx, site, args, i);
		else if (args[i].isnull)
			site->expression->operands[i].kind = OPERAND_ABSENT;
		else
		{
			fetch_other(cx, input->type, program->roles[i], args[i].value,
						&site->expression->operands[i]);
			input->settled = input->cache.constant;
		}
	}
	return true;
}

Datum
site_call(Context *cx, Site *site, FunctionCallInfo fcinfo)
{
	Tensor result;

	if (!site_fetch(cx, site, fcinfo))
		PG_RETURN_NULL();
	CHECK(expression_evaluate(cx, site->expression, &result));
	return tensor_result(cx, &result);
}
