/* encode_row(), which applies an encoder. */
#include "pg/arguments.h"
#include "pg/fit/columns.h"
#include "pg/functions/models.h"

#include "core/fit/encoder.h"

#include "miscadmin.h"
#include "utils/memutils.h"

/* One of an encoder's columns, made ready for rows of one type. */
typedef struct EncodedColumn
{
	ColumnReader reader;
	const ColumnLayout *layout;
	const f64 *means;
	const f64 *scales;
	/* From each category to its position. */
	Tally positions;
} EncodedColumn;

typedef struct Encoding
{
	bool standardizes;
	/*
	 * Holds what depends on the type of the rows. The reader's identifier is 0 until that is made.
	 */
	MemoryContext type_memory;
	RowReader row;
	EncodedColumn columns[FLEXIBLE_ARRAY_MEMBER];
} Encoding;

static Encoding *
prepare_encoding(Context *cx, const Model *model, MemoryContext memory)
{
	Encoding *encoding = MemoryContextAllocExtended(
		memory, offsetof(Encoding, columns) + sizeof(EncodedColumn) * model->width,
		MCXT_ALLOC_HUGE | MCXT_ALLOC_ZERO);
	const char *category = model->parts[PART_CATEGORIES].data;
	const i32 *position = model->parts[PART_POSITIONS].data;
	size_t numbers = 0;

	encoding->standardizes = *(const b8 *) model->parts[PART_STANDARDIZE].data != 0;
	encoding->type_memory = AllocSetContextCreate(memory, "tensor encoder", ALLOCSET_SMALL_SIZES);
	for (size_t i = 0; i < model->width; i++)
	{
		EncodedColumn *column = &encoding->columns[i];

		column->layout = (const ColumnLayout *) model->parts[PART_LAYOUT].data + i;
		column->means = (const f64 *) model->parts[PART_MEAN].data + numbers;
		column->scales = (const f64 *) model->parts[PART_SCALE].data + numbers;
		numbers += column->layout->kind == COLUMN_CATEGORIES ? 0 : (size_t) column->layout->width;
		for (i32 j = 0; j < column->layout->category_count; j++, position++)
		{
			Text text = {category, strlen(category)};

			/* Only a model from elsewhere could repeat a category. The first counts. */
			CHECK(context_continue(cx) &&
				  (tally_find(&column->positions, text) != NULL ||
				   tally_add(cx, memory, &column->positions, text, *position)));
			category += text.length + 1;
		}
	}
	return encoding;
}

static void
find_columns(Encoding *encoding, const Model *model, HeapTupleHeader row)
{
	MemoryContext before = MemoryContextSwitchTo(encoding->type_memory);
	const char *name = model->parts[PART_COLUMNS].data;
	RowReader reader;

	encoding->row.identifier = 0;
	MemoryContextReset(encoding->type_memory);
	row_reader_start(&reader, row);
	for (size_t i = 0; i < model->width; i++, name = next_text(name))
	{
		EncodedColumn *column = &encoding->columns[i];

		CHECK_FOR_INTERRUPTS();
		column_reader_start(&column->reader, &reader, column_named(&reader, server_text(name)),
							(ColumnKind) column->layout->kind);
	}
	encoding->row = reader;
	MemoryContextSwitchTo(before);
}

static inline bool
encode_number(Context *cx, const Encoding *encoding, const EncodedColumn *column, size_t index,
			  f64 value, f32 *out)
{
	f64 mean = column->means[index];

	value = isnan(value) ? mean : value;
	out[index] = (f32) (encoding->standardizes ? (value - mean) / column->scales[index] : value);
	if (likely(isfinite(out[index])))
		return true;

	const char *name = column->reader.name;

	return isinf(value) ? encoder_fail_infinite(cx, name)
						: FAIL(cx, STATUS_RANGE, "column \"%s\" encodes to a value past float32",
							   excerpt(name, strlen(name)).text);
}

static bool
encode_numbers(Context *cx, const Encoding *encoding, const EncodedColumn *column,
			   NullableDatum value, f32 *out)
{
	size_t width = (size_t) column->layout->width;
	size_t count = width;
	int mark = cx->held_count;
	/* A column that was always NULL has no positions, whatever it holds now. */
	const f64 *numbers = value.isnull || width == 0
							 ? NULL
							 : column_numbers(cx, &column->reader, value.value, &count);

	if (count != width)
		return FAIL(cx, STATUS_DATA,
					"column \"%s\" has %zu elements, and the encoder was fitted on %zu",
					excerpt(column->reader.name, strlen(column->reader.name)).text, count, width);
	for (size_t i = 0; i < width; i++)
		TRY(context_continue_at(cx, i) &&
			encode_number(cx, encoding, column, i, numbers != NULL ? numbers[i] : NAN, out));
	context_release(cx, mark);
	return true;
}

/* `out` starts as zeros. */
static inline bool
encode_column(Context *cx, const Encoding *encoding, EncodedColumn *column, f32 *out)
{
	ColumnReader *reader = &column->reader;
	NullableDatum value = {encoding->row.values[reader->attribute],
						   encoding->row.nulls[reader->attribute]};

	if (reader->kind == COLUMN_NUMBER)
		return encode_number(cx, encoding, column, 0,
							 value.isnull ? NAN : column_number(cx, reader, value.value), out);
	if (reader->kind == COLUMN_NUMBERS)
		return encode_numbers(cx, encoding, column, value, out);

	const TallyEntry *seen =
		value.isnull ? NULL
					 : tally_find(&column->positions, value_text(&reader->writer, value.value));

	if (seen != NULL)
		out[seen->number] = 1;
	else if (value.isnull && column->layout->null_position >= 0)
		out[column->layout->null_position] = 1;
	return true;
}

ENTRY_POINT(tensor_encode_row)
{
	BEGIN_CALL(cx);
	FmgrInfo *function = fcinfo->flinfo;

	if (unlikely(function->fn_extra == NULL))
		function->fn_extra = model_source_create(argument_expression(fcinfo, 0), function->fn_mcxt);

	OpenModel *open = model_fetch(cx, function->fn_extra, PG_GETARG_DATUM(0));
	const Model *model = &open->model;
	HeapTupleHeader row = PG_GETARG_HEAPTUPLEHEADER(1);
	Tensor result;

	CHECK(model_check_kind(cx, model, KIND_BIT(MODEL_ENCODER), "encode_row"));
	if (unlikely(open->derived == NULL))
		open->derived = prepare_encoding(cx, model, open->cached.pool);

	Encoding *encoding = open->derived;

	if (unlikely(encoding->row.identifier != row_type_identifier(row)))
		find_columns(encoding, model, row);
	row_read(&encoding->row, row);
	CHECK(tensor_new(cx, DT_f32, &(Shape){1, {(i32) model->outputs}}, &result) &&
		  context_clear(cx, result.data, tensor_bytes(&result)));

	f32 *out = result.data;

	for (EncodedColumn *column = encoding->columns; column < encoding->columns + model->width;
		 out += column++->layout->width)
		CHECK(encode_column(cx, encoding, column, out));
	return tensor_result(cx, &result);
}
