/* Reading the columns of a row for an encoder. */
#include "pg/fit/columns.h"

#include "pg/arguments.h"
#include "pg/catalog.h"
#include "pg/row_columns.h"
#include "pg/storage/fetch.h"

#include "core/base/convert.h"

#include "access/htup_details.h"
#include "catalog/pg_type.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/timestamp.h"
#include "utils/typcache.h"

#define DAYS_TO_POSTGRES_EPOCH (POSTGRES_EPOCH_JDATE - UNIX_EPOCH_JDATE)

uint64
row_type_identifier(HeapTupleHeader row)
{
	return assign_record_type_identifier(HeapTupleHeaderGetTypeId(row),
										 HeapTupleHeaderGetTypMod(row));
}

void
row_reader_start(RowReader *reader, HeapTupleHeader row)
{
	reader->columns =
		lookup_rowtype_tupdesc_copy(HeapTupleHeaderGetTypeId(row), HeapTupleHeaderGetTypMod(row));
	reader->identifier = row_type_identifier(row);
	reader->values = palloc(sizeof(Datum) * (size_t) reader->columns->natts);
	reader->nulls = palloc(sizeof(bool) * (size_t) reader->columns->natts);
}

void
row_read(const RowReader *reader, HeapTupleHeader row)
{
	HeapTupleData tuple = {.t_len = HeapTupleHeaderGetDatumLength(row), .t_data = row};

	heap_deform_tuple(&tuple, reader->columns, reader->values, reader->nulls);
}

int
column_named(const RowReader *reader, const char *name)
{
	int found = column_position(reader->columns, name);

	if (found < 0)
		ereport(ERROR, (errcode(ERRCODE_UNDEFINED_COLUMN),
						errmsg("the row has no column \"%.*s\"", 4 * NAMEDATALEN, name)));
	return found;
}

static bool
is_read_as_number(Oid type)
{
	return type == BOOLOID || type == DATEOID || type == TIMESTAMPOID || type == TIMESTAMPTZOID ||
		   is_number_type(type);
}

/* InvalidOid unless it is an array. */
static Oid
item_type(Oid type)
{
	Oid item = get_element_type(type);

	return OidIsValid(item) ? getBaseType(item) : InvalidOid;
}

static bool
is_read_as_numbers(Oid type)
{
	return is_tensor_type(type) || is_read_as_number(item_type(type));
}

ColumnKind
column_kind(const RowReader *reader, int attribute)
{
	Form_pg_attribute column = TupleDescAttr(reader->columns, attribute);
	Oid type = getBaseType(column->atttypid);
	char category = 0;
	bool is_preferred = false;

	if (is_read_as_number(type))
		return COLUMN_NUMBER;
	if (is_read_as_numbers(type))
		return COLUMN_NUMBERS;
	get_type_category_preferred(type, &category, &is_preferred);
	if (category != TYPCATEGORY_STRING && category != TYPCATEGORY_ENUM && type != CHAROID &&
		type != UNKNOWNOID)
		ereport(ERROR,
				(errcode(ERRCODE_DATATYPE_MISMATCH),
				 errmsg("fit_encoder cannot encode column \"%s\" of type %s",
						NameStr(column->attname), format_type_be(column->atttypid)),
				 errhint("List it in the option \"ignore\" or \"categorical\", or cast it in a "
						 "subquery.")));
	return COLUMN_CATEGORIES;
}

void
column_reader_start(ColumnReader *column, const RowReader *reader, int attribute, ColumnKind kind)
{
	Form_pg_attribute own = TupleDescAttr(reader->columns, attribute);
	Oid type = getBaseType(own->atttypid);

	*column = (ColumnReader){.name = NameStr(own->attname),
							 .attribute = attribute,
							 .kind = kind,
							 .number_type = kind == COLUMN_NUMBERS ? item_type(type) : type};
	if (kind == COLUMN_CATEGORIES)
		text_writer_start(&column->writer, type, CurrentMemoryContext);
	else if (kind == COLUMN_NUMBER ? !is_read_as_number(type) : !is_read_as_numbers(type))
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("column \"%s\" is of type %s, and the encoder was fitted on %s",
							   column->name, format_type_be(own->atttypid),
							   kind == COLUMN_NUMBER ? "a number" : "an array or a tensor")));
	if (kind == COLUMN_NUMBERS && OidIsValid(column->number_type))
		column->items = item_layout(column->number_type);
}

/* Whole seconds and microseconds are converted apart, so that nothing overflows. */
static f64
seconds_of_timestamp(Timestamp time)
{
	if (TIMESTAMP_NOT_FINITE(time))
		return INFINITY;

	int64 seconds = time / USECS_PER_SEC + (int64) DAYS_TO_POSTGRES_EPOCH * SECS_PER_DAY;

	return (f64) seconds + (f64) (time % USECS_PER_SEC) / USECS_PER_SEC;
}

f64
column_number(Context *cx, const ColumnReader *column, Datum value)
{
	switch (column->number_type)
	{
		case FLOAT8OID:
			return DatumGetFloat8(value);
		case FLOAT4OID:
			return DatumGetFloat4(value);
		case INT4OID:
			return DatumGetInt32(value);
		case BOOLOID:
			return DatumGetBool(value);
		case DATEOID:
			return DATE_NOT_FINITE(DatumGetDateADT(value))
					   ? INFINITY
					   : ((f64) DatumGetDateADT(value) + DAYS_TO_POSTGRES_EPOCH) * SECS_PER_DAY;
		case TIMESTAMPOID:
		case TIMESTAMPTZOID:
			return seconds_of_timestamp(DatumGetTimestamp(value));
		default:
			return number_of_datum(cx, value, column->number_type).real;
	}
}

const f64 *
column_numbers(Context *cx, const ColumnReader *column, Datum value, size_t *count)
{
	f64 *numbers = NULL;

	if (!OidIsValid(column->number_type))
	{
		Tensor tensor = tensor_of_datum(cx, value);

		*count = tensor.count;
		CHECK(ALLOCATE(cx, numbers, *count) &&
			  convert_elements(cx, numbers, DT_f64, tensor.data, tensor.dtype, *count, CAST_ROUND));
		return numbers;
	}

	ArrayItems items = array_items(DatumGetArrayTypeP(value), column->items);
	NullableDatum item;

	*count = (size_t) items.count;
	CHECK(ALLOCATE(cx, numbers, *count));
	for (size_t i = 0; array_next_item(&items, &item); i++)
	{
		CHECK(context_continue_at(cx, i));
		numbers[i] = item.isnull ? NAN : column_number(cx, column, item.value);
	}
	return numbers;
}
