/* The aggregate fit_encoder. Its state is internal, since Citus cannot send a record to a shard. */
#include "pg/aggregates/internal_state.h"
#include "pg/fit/columns.h"
#include "pg/fit/options.h"
#include "pg/functions/models.h"

#include "core/fit/encoder.h"

#include "libpq/pqformat.h"
#include "miscadmin.h"
#include "utils/memutils.h"

#define OPTIONS_ARGUMENT 2

/*
 * How to read rows of one type under one set of options. A call site keeps the last that it made.
 */
typedef struct EncoderSite
{
	MemoryContext memory;
	/* Counts those that it has made. 0 while it has none. */
	uint64 version;
	uint64 last_version;
	Jsonb *options;
	RowReader row;
	ColumnReader *columns;
	size_t column_count;
} EncoderSite;

typedef struct EncoderState
{
	EncoderSummary summary;
	Jsonb *options;
	/* The version of the site that its columns were last found to match. */
	uint64 site_version;
} EncoderState;

/* By attribute. */
static bool *
listed_columns(const RowReader *row, JsonbContainer *names)
{
	bool *is_listed = palloc0(sizeof(bool) * (size_t) row->columns->natts);

	for (uint32 i = 0; names != NULL && i < JsonContainerSize(names); i++)
	{
		const JsonbValue *name = getIthJsonbValueFromContainer(names, i);

		CHECK_FOR_INTERRUPTS();
		is_listed[column_named(row, pnstrdup(name->val.string.val, (Size) name->val.string.len))] =
			true;
	}
	return is_listed;
}

static void
choose_columns(EncoderSite *site, HeapTupleHeader row, const Jsonb *given)
{
	MemoryContext before = MemoryContextSwitchTo(site->memory);

	site->version = 0;
	MemoryContextReset(site->memory);
	site->options = copy_options(given, site->memory);
	row_reader_start(&site->row, row);

	FitOptions options = read_options(MODEL_ENCODER, site->options);
	const bool *is_ignored = listed_columns(&site->row, options.ignore);
	const bool *is_categorical = listed_columns(&site->row, options.categorical);

	site->columns = palloc(sizeof(ColumnReader) * (size_t) site->row.columns->natts);
	site->column_count = 0;
	for (int i = 0; i < site->row.columns->natts; i++)
	{
		Form_pg_attribute column = TupleDescAttr(site->row.columns, i);

		if (!column->attisdropped && !is_ignored[i])
			column_reader_start(&site->columns[site->column_count++], &site->row,
								column_named(&site->row, NameStr(column->attname)),
								is_categorical[i] ? COLUMN_CATEGORIES : column_kind(&site->row, i));
	}
	site->version = ++site->last_version;
	MemoryContextSwitchTo(before);
}

static const EncoderSite *
site_for(FunctionCallInfo fcinfo, HeapTupleHeader row)
{
	FmgrInfo *function = fcinfo->flinfo;
	EncoderSite *site = function->fn_extra;
	const Jsonb *options = options_arg(fcinfo, OPTIONS_ARGUMENT);

	if (site == NULL)
	{
		site = MemoryContextAllocZero(function->fn_mcxt, sizeof(EncoderSite));
		site->memory =
			AllocSetContextCreate(function->fn_mcxt, "tensor encoder", ALLOCSET_DEFAULT_SIZES);
		function->fn_extra = site;
	}
	if (site->version == 0 || site->row.identifier != row_type_identifier(row) ||
		!is_same_options(site->options, options))
		choose_columns(site, row, options);
	return site;
}

/* The columns are left for the caller to name. */
static EncoderState *
new_state(MemoryContext memory, const Jsonb *given, size_t column_count)
{
	EncoderState *state = MemoryContextAllocZero(memory, sizeof(EncoderState));

	state->options = copy_options(given, memory);

	FitOptions options = read_options(MODEL_ENCODER, state->options);

	state->summary = (EncoderSummary){
		.pool = memory,
		.standardizes = options.scale,
		.most_categories = (size_t) options.max_categories,
		.column_count = column_count,
		.columns = MemoryContextAllocZero(memory, sizeof(ColumnSummary) * column_count)};
	return state;
}

/* Names a new column, or checks that an old one is the same. */
static void
match_column(Context *cx, const EncoderSummary *summary, size_t index, const char *name,
			 ColumnKind kind)
{
	ColumnSummary *column = &summary->columns[index];

	if (column->name == NULL)
	{
		column->name = MemoryContextStrdup(summary->pool, name);
		column->kind = kind;
		CHECK(kind != COLUMN_NUMBER || encoder_set_width(cx, summary, column, 1));
	}
	if (column->kind != kind || strcmp(column->name, name) != 0)
		ereport(ERROR,
				(errcode(ERRCODE_DATATYPE_MISMATCH),
				 errmsg("the rows of fit_encoder differ in column \"%s\"", server_text(name))));
}

static void
check_same_layout(const EncoderState *state, const Jsonb *options, size_t column_count)
{
	check_same_options(state->options, options);
	if (state->summary.column_count != column_count)
		ereport(ERROR, (errcode(ERRCODE_DATATYPE_MISMATCH),
						errmsg("the rows of fit_encoder differ in their number of columns")));
}

static bool
add_value(Context *cx, const EncoderSummary *summary, ColumnSummary *column, ColumnReader *reader,
		  Datum value)
{
	if (column->kind == COLUMN_NUMBER)
		return encoder_add_number(cx, column, 0, column_number(cx, reader, value));
	if (column->kind == COLUMN_CATEGORIES)
		return tally_add(cx, summary->pool, &column->categories, value_text(&reader->writer, value),
						 1);

	size_t count = 0;
	const f64 *numbers = column_numbers(cx, reader, value, &count);

	TRY(encoder_set_width(cx, summary, column, count));
	for (size_t i = 0; i < count; i++)
		TRY(context_continue_at(cx, i) && encoder_add_number(cx, column, i, numbers[i]));
	context_release(cx, 0);
	return true;
}

ENTRY_POINT(tensor_fit_encoder_add)
{
	if (has_null_input(fcinfo))
		return unchanged_state(fcinfo);

	BEGIN_CALL(cx);
	HeapTupleHeader row = PG_GETARG_HEAPTUPLEHEADER(1);
	const EncoderSite *site = site_for(fcinfo, row);
	EncoderState *state =
		PG_ARGISNULL(0) ? new_state(aggregate_memory(fcinfo), site->options, site->column_count)
						: (EncoderState *) PG_GETARG_POINTER(0);
	EncoderSummary *summary = &state->summary;

	if (state->site_version != site->version)
	{
		check_same_layout(state, site->options, site->column_count);
		for (size_t i = 0; i < site->column_count; i++)
			match_column(cx, summary, i, utf8_text(site->columns[i].name), site->columns[i].kind);
		state->site_version = site->version;
	}
	row_read(&site->row, row);
	for (size_t i = 0; i < site->column_count; i++)
	{
		ColumnReader *reader = &site->columns[i];

		if (site->row.nulls[reader->attribute])
			summary->columns[i].nulls++;
		else
			CHECK(add_value(cx, summary, &summary->columns[i], reader,
							site->row.values[reader->attribute]));
	}
	summary->rows++;
	return end_call(cx, PointerGetDatum(state));
}

ENTRY_POINT(tensor_fit_encoder_combine)
{
	if (PG_ARGISNULL(1))
		return unchanged_state(fcinfo);

	BEGIN_CALL(cx);
	const EncoderState *other = (EncoderState *) PG_GETARG_POINTER(1);
	const ColumnSummary *theirs = other->summary.columns;
	size_t count = other->summary.column_count;
	EncoderState *state = PG_ARGISNULL(0)
							  ? new_state(aggregate_memory(fcinfo), other->options, count)
							  : (EncoderState *) PG_GETARG_POINTER(0);

	check_same_layout(state, other->options, count);
	for (size_t i = 0; i < count; i++)
		match_column(cx, &state->summary, i, theirs[i].name, theirs[i].kind);
	CHECK(encoder_combine(cx, &state->summary, &other->summary));
	return end_call(cx, PointerGetDatum(state));
}

static void
send_bytes(StringInfo message, const void *bytes, size_t size)
{
	pq_sendint64(message, size);
	appendBinaryStringInfo(message, bytes, (int) Min(size, MaxAllocSize));
}

static Text
receive_bytes(StringInfo message)
{
	size_t size = (size_t) pq_getmsgint64(message);

	return (Text){pq_getmsgbytes(message, (int) size), size};
}

/* The state goes only from a parallel worker to its leader. */
ENTRY_POINT(tensor_fit_encoder_serialize)
{
	const EncoderState *state = (EncoderState *) PG_GETARG_POINTER(0);
	const EncoderSummary *summary = &state->summary;
	StringInfoData message;

	pq_begintypsend(&message);
	if (state->options != NULL)
		send_bytes(&message, state->options, VARSIZE(state->options));
	else
		send_bytes(&message, "", 0);
	pq_sendint64(&message, summary->column_count);
	pq_sendint64(&message, (uint64) summary->rows);
	for (size_t i = 0; i < summary->column_count; i++)
	{
		const ColumnSummary *column = &summary->columns[i];

		send_bytes(&message, column->name, strlen(column->name) + 1);
		pq_sendbyte(&message, (uint8) column->kind);
		pq_sendint64(&message, (uint64) column->nulls);
		pq_sendbyte(&message, column->numbers != NULL);
		if (column->numbers != NULL)
			send_bytes(&message, column->numbers, column->width * sizeof(NumberSummary));
		pq_sendint64(&message, column->categories.count);
		for (size_t slot = 0; slot < column->categories.slot_count; slot++)
		{
			const TallyEntry *entry = &column->categories.slots[slot];

			CHECK_FOR_INTERRUPTS();
			if (entry->text == NULL)
				continue;
			send_bytes(&message, entry->text, entry->length);
			pq_sendint64(&message, (uint64) entry->number);
		}
	}
	PG_RETURN_BYTEA_P(pq_endtypsend(&message));
}

static void
receive_column(Context *cx, StringInfo message, const EncoderSummary *summary, size_t index)
{
	ColumnSummary *column = &summary->columns[index];
	const char *name = receive_bytes(message).start;

	match_column(cx, summary, index, name, (ColumnKind) pq_getmsgbyte(message));
	column->nulls = pq_getmsgint64(message);
	if (pq_getmsgbyte(message) != 0)
	{
		Text numbers = receive_bytes(message);

		CHECK(encoder_set_width(cx, summary, column, numbers.length / sizeof(NumberSummary)) &&
			  context_copy(cx, column->numbers, numbers.start,
						   column->width * sizeof(NumberSummary)));
	}
	for (int64 left = pq_getmsgint64(message); left > 0; left--)
	{
		Text category = receive_bytes(message);

		CHECK(context_continue(cx) &&
			  tally_add(cx, summary->pool, &column->categories, category, pq_getmsgint64(message)));
	}
}

ENTRY_POINT(tensor_fit_encoder_deserialize)
{
	BEGIN_CALL(cx);
	bytea *given = PG_GETARG_BYTEA_PP(0);
	StringInfoData message = {.data = VARDATA_ANY(given), .len = (int) VARSIZE_ANY_EXHDR(given)};

	(void) aggregate_memory(fcinfo);

	Text sent = receive_bytes(&message);
	const Jsonb *options =
		sent.length > 0 ? memcpy(palloc(sent.length), sent.start, sent.length) : NULL;
	EncoderState *state =
		new_state(CurrentMemoryContext, options, (size_t) pq_getmsgint64(&message));

	state->summary.rows = pq_getmsgint64(&message);
	for (size_t i = 0; i < state->summary.column_count; i++)
		receive_column(cx, &message, &state->summary, i);
	pq_getmsgend(&message);
	return end_call(cx, PointerGetDatum(state));
}

ENTRY_POINT(tensor_fit_encoder_final)
{
	BEGIN_CALL(cx);
	StoredModel stored;

	CHECK(fit_encoder(cx, &((const EncoderState *) PG_GETARG_POINTER(0))->summary, &stored));
	return model_result(cx, &stored);
}
