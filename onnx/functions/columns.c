/* Making a model's inputs from the columns of a row that have their names. */
#include "onnx/functions/columns.h"

#include "onnx/text/utf8.h"

#include "pg/row_columns.h"

#include "core/base/convert.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "utils/array.h"
#include "utils/builtins.h"
#include "utils/lsyscache.h"
#include "utils/numeric.h"
#include "utils/typcache.h"

#include <math.h>

typedef struct Column
{
	const Port *port;
	int position;
	Oid declared_type;
	bool is_tensor;
	bool is_array;
	/* The base type of the value, or of an array's elements. */
	Oid type;
} Column;

struct Columns
{
	Oid type;
	int32 typmod;
	TupleDesc descriptor;
	Datum *values;
	bool *nulls;
	Column of_input[FLEXIBLE_ARRAY_MEMBER];
};

bool
fail_conversion(Context *cx, const Port *port, const char *given_type)
{
	Error cause = cx->error;

	TRY(cause.status == STATUS_DATA || cause.status == STATUS_RANGE);
	error_set(cx, cause.status, "input \"%s\" of the model must be %s, and this %s does not fit",
			  PORT_NAME(port), dtype_name(port->dtype), given_type);
	return FAIL_DETAIL(cx, "The conversion failed: %s.", cause.message);
}

/* Finding the columns */

static const char *
input_name(const Port *port)
{
	return pg_any_to_server(port->name, (int) strlen(port->name), PG_UTF8);
}

static int
position_of(TupleDesc descriptor, const Port *port)
{
	const char *name = input_name(port);
	int found = column_position(descriptor, name);

	if (found < 0)
		ereport(ERROR,
				(errcode(ERRCODE_UNDEFINED_COLUMN), errmsg("the row has no column \"%s\"", name),
				 errdetail("The model has the input %s.", port_describe(port)),
				 errhint("Give a column exactly that name, in a subquery if need be.")));
	return found;
}

static bool
is_tensor_type(Oid type)
{
	Oid function = InvalidOid;
	bool is_varlena = false;
	FmgrInfo output;

	getTypeOutputInfo(type, &function, &is_varlena);
	fmgr_info(function, &output);
	return output.fn_addr == tensor_output;
}

static bool
is_number_type(Oid type)
{
	return type == BOOLOID || type == INT2OID || type == INT4OID || type == INT8OID ||
		   type == FLOAT4OID || type == FLOAT8OID || type == NUMERICOID;
}

static bool
is_text_type(Oid type)
{
	char category = 0;
	bool is_preferred = false;

	get_type_category_preferred(type, &category, &is_preferred);
	return category == TYPCATEGORY_STRING || category == TYPCATEGORY_ENUM;
}

static Column
find_column(TupleDesc descriptor, const Port *port)
{
	Column column = {.port = port, .position = position_of(descriptor, port)};

	column.declared_type = TupleDescAttr(descriptor, column.position)->atttypid;
	column.type = getBaseType(column.declared_type);
	column.is_array = type_is_array(column.type);
	if (column.is_array)
		column.type = getBaseType(get_element_type(column.type));
	else
		column.is_tensor = !is_number_type(column.type) && is_tensor_type(column.type);
	if (port->is_string ? !is_text_type(column.type)
						: !is_number_type(column.type) && !column.is_tensor)
		ereport(ERROR, (errcode(ERRCODE_DATA_EXCEPTION),
						errmsg("input \"%s\" of the model must be %s, not %s", input_name(port),
							   port->is_string ? "text" : dtype_name(port->dtype),
							   format_type_be(column.declared_type)),
						errhint("Cast the column in a subquery.")));
	return column;
}

static Columns *
find_columns(const Session *session, Oid type, int32 typmod)
{
	Columns *columns = palloc(sizeof(Columns) + sizeof(Column) * (size_t) session->input_count);
	TupleDesc descriptor = lookup_rowtype_tupdesc_copy(type, typmod);

	*columns =
		(Columns){type, typmod, descriptor, palloc(sizeof(Datum) * (size_t) descriptor->natts),
				  palloc((size_t) descriptor->natts)};
	for (int i = 0; i < session->input_count; i++)
		columns->of_input[i] = find_column(descriptor, &session->inputs[i]);
	return columns;
}

/* Reading values */

/* In UTF-8. As in a cast to text, character(n) loses its padding. */
static const char *
string_of(Oid type, Datum value)
{
	const char *string = NULL;
	Oid output = InvalidOid;
	bool is_varlena = false;

	if (type == BPCHAROID)
		string = TextDatumGetCString(DirectFunctionCall1(rtrim1, value));
	else if (type == TEXTOID || type == VARCHAROID)
		string = TextDatumGetCString(value);
	else
	{
		getTypeOutputInfo(type, &output, &is_varlena);
		string = OidOutputFunctionCall(output, value);
	}

	size_t length = strlen(string);

	return to_utf8(string, &length);
}

typedef struct WideNumber
{
	DType dtype;
	union
	{
		i64 integer;
		f64 real;
	} value;
} WideNumber;

/* For an input of integers, a whole number keeps the digits that float64 would round. */
static WideNumber
number_of_numeric(Datum value, DType wanted)
{
	f64 real = DatumGetFloat8(DirectFunctionCall1(numeric_float8_no_overflow, value));

	if (dtype_is_float(wanted) || !(fabs(real) < 0x1p63) || real != trunc(real))
		return (WideNumber){DT_f64, {.real = real}};
	return (WideNumber){DT_i64, {DatumGetInt64(DirectFunctionCall1(numeric_int8, value))}};
}

static WideNumber
number_of_value(Oid type, Datum value, DType wanted)
{
	switch (type)
	{
		case BOOLOID:
			return (WideNumber){DT_i64, {DatumGetBool(value)}};
		case INT2OID:
			return (WideNumber){DT_i64, {DatumGetInt16(value)}};
		case INT4OID:
			return (WideNumber){DT_i64, {DatumGetInt32(value)}};
		case INT8OID:
			return (WideNumber){DT_i64, {DatumGetInt64(value)}};
		case FLOAT4OID:
			return (WideNumber){DT_f64, {.real = DatumGetFloat4(value)}};
		case FLOAT8OID:
			return (WideNumber){DT_f64, {.real = DatumGetFloat8(value)}};
		default:
			return number_of_numeric(value, wanted);
	}
}

/* Returns the memory that a string takes. */
static size_t
set_element(Context *cx, const Column *column, NullableDatum item, Tensor *input, size_t index)
{
	const Port *port = column->port;

	if (item.isnull && (port->is_string || !dtype_is_float(port->dtype)))
		ereport(ERROR, (errcode(ERRCODE_NULL_VALUE_NOT_ALLOWED),
						errmsg("input \"%s\" of the model must be %s, not NULL", input_name(port),
							   port->is_string ? "text" : dtype_name(port->dtype)),
						errhint("Only floats can be missing. Use coalesce() in a subquery.")));
	if (port->is_string)
	{
		const char *string = string_of(column->type, item.value);

		((const char **) input->data)[index] = string;
		return strlen(string) + 1;
	}

	WideNumber number = item.isnull ? (WideNumber){DT_f64, {.real = NAN}}
									: number_of_value(column->type, item.value, port->dtype);

	CHECK(convert_elements(cx, tensor_at(input, index), port->dtype, &number.value, number.dtype, 1,
						   CAST_ASSIGN) ||
		  fail_conversion(cx, port, format_type_be(column->declared_type)));
	return 0;
}

/* Returns the memory that it takes. */
static size_t
start_input(Context *cx, const Port *port, const Shape *shape, Tensor *input)
{
	CHECK(shape_check(cx, shape, port->is_string ? DT_u64 : port->dtype));
	*input = (Tensor){.dtype = port->dtype, .shape = *shape, .count = shape_count(shape)};
	input->data = palloc(input->count * port_element_size(port));
	return input->count * port_element_size(port);
}

static size_t
read_array(Context *cx, const Column *column, Datum value, Tensor *input)
{
	ArrayType *array = DatumGetArrayTypeP(value);
	ArrayIterator iterator = array_create_iterator(array, 0, NULL);
	Shape shape = {.rank = Max(ARR_NDIM(array), 1)};
	NullableDatum item;

	for (int axis = 0; axis < ARR_NDIM(array); axis++)
		shape.lengths[axis] = ARR_DIMS(array)[axis];

	size_t bytes = start_input(cx, column->port, &shape, input);

	for (size_t i = 0; array_iterate(iterator, &item.value, &item.isnull); i++)
	{
		CHECK_FOR_INTERRUPTS();
		bytes += set_element(cx, column, item, input, i);
	}
	return bytes;
}

/*
 * One value is one element, with the axes that a row has. NULL stands for all of a row's elements.
 */
static size_t
read_single(Context *cx, const Column *column, NullableDatum item, Tensor *input)
{
	const Shape *declared = &column->port->shape;
	bool is_many = column->is_array || column->is_tensor;
	Shape shape = {.rank = Max(declared->rank - 1, 0)};

	for (int axis = 0; axis < shape.rank; axis++)
		shape.lengths[axis] =
			is_many && declared->lengths[axis + 1] >= 0 ? declared->lengths[axis + 1] : 1;

	size_t bytes = start_input(cx, column->port, &shape, input);

	for (size_t i = 0; i < input->count; i++)
	{
		CHECK_FOR_INTERRUPTS();
		bytes += set_element(cx, column, item, input, i);
	}
	return bytes;
}

size_t
columns_read(Context *cx, const Session *session, Columns **columns, Datum row, Tensor *inputs)
{
	HeapTupleHeader header = DatumGetHeapTupleHeader(row);
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(header), .t_data = header};
	Oid type = HeapTupleHeaderGetTypeId(header);
	int32 typmod = HeapTupleHeaderGetTypMod(header);
	size_t bytes = 0;

	if (*columns == NULL || (*columns)->type != type || (*columns)->typmod != typmod)
		*columns = find_columns(session, type, typmod);
	heap_deform_tuple(&tuple, (*columns)->descriptor, (*columns)->values, (*columns)->nulls);
	for (int i = 0; i < session->input_count; i++)
	{
		const Column *column = &(*columns)->of_input[i];
		NullableDatum item = {(*columns)->values[column->position],
							  (*columns)->nulls[column->position]};

		if (item.isnull || !(column->is_array || column->is_tensor))
			bytes += read_single(cx, column, item, &inputs[i]);
		else if (column->is_array)
			bytes += read_array(cx, column, item.value, &inputs[i]);
		else
			bytes += open_kept_tensor(cx, item.value, &inputs[i]);
	}
	return bytes;
}
