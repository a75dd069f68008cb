/* The text of a category or a class: what a cast to text gives, under fixed settings. */
#include "pg/fit/value_text.h"

#include "catalog/pg_type.h"
#include "common/shortest_dec.h"
#include "mb/pg_wchar.h"
#include "miscadmin.h"
#include "utils/builtins.h"
#include "utils/date.h"
#include "utils/datetime.h"
#include "utils/guc.h"
#include "utils/lsyscache.h"

void
text_writer_start(TextWriter *writer, Oid type, MemoryContext memory)
{
	Oid output = InvalidOid;
	bool is_varlena = false;

	getTypeOutputInfo(type, &output, &is_varlena);
	fmgr_info_cxt(output, &writer->output, memory);
	writer->type = type;
	writer->depends_on_settings =
		!(type == INT2OID || type == INT4OID || type == INT8OID || type == NUMERICOID ||
		  type == UUIDOID || type == NAMEOID || type == CHAROID || type_is_enum(type));
}

/* As a function's SET clause does, which is allowed in a parallel plan. An abort undoes it. */
static char *
output_under_fixed_settings(TextWriter *writer, Datum value)
{
	static const char *const settings[][2] = {
		{"datestyle", "ISO, YMD"},	 {"timezone", "UTC"},	  {"intervalstyle", "postgres"},
		{"extra_float_digits", "1"}, {"bytea_output", "hex"}, {"lc_monetary", "C"}};
	int level = NewGUCNestLevel();

	for (size_t i = 0; i < lengthof(settings); i++)
		(void) set_config_option(settings[i][0], settings[i][1], PGC_USERSET, PGC_S_SESSION,
								 GUC_ACTION_SAVE, true, 0, false);

	char *text = OutputFunctionCall(&writer->output, value);

	AtEOXact_GUC(true, level);
	return text;
}

static const char *
date_text(DateADT date)
{
	char *text = palloc(MAXDATELEN + 1);
	struct pg_tm parts;

	if (DATE_NOT_FINITE(date))
		EncodeSpecialDate(date, text);
	else
	{
		j2date(date + POSTGRES_EPOCH_JDATE, &parts.tm_year, &parts.tm_mon, &parts.tm_mday);
		EncodeDateOnly(&parts, USE_ISO_DATES, text);
	}
	return text;
}

/* Changing the settings takes microseconds, so the common types do without. */
static const char *
terminated_text(TextWriter *writer, Datum value)
{
	switch (writer->type)
	{
		case BOOLOID:
			return DatumGetBool(value) ? "true" : "false";
		case FLOAT4OID:
			return float_to_shortest_decimal(DatumGetFloat4(value) + 0.0F);
		case FLOAT8OID:
			return double_to_shortest_decimal(DatumGetFloat8(value) + 0.0);
		case DATEOID:
			return date_text(DatumGetDateADT(value));
		default:
			return writer->depends_on_settings ? output_under_fixed_settings(writer, value)
											   : OutputFunctionCall(&writer->output, value);
	}
}

Text
value_text(TextWriter *writer, Datum value)
{
	Text own;

	if (writer->type == TEXTOID || writer->type == VARCHAROID || writer->type == BPCHAROID)
	{
		const text *given = DatumGetTextPP(value);

		own = (Text){VARDATA_ANY(given), VARSIZE_ANY_EXHDR(given)};
		while (writer->type == BPCHAROID && own.length > 0 && own.start[own.length - 1] == ' ')
			own.length--;
	}
	else
	{
		own.start = terminated_text(writer, value);
		own.length = strlen(own.start);
	}
	if (GetDatabaseEncoding() == PG_UTF8)
		return own;

	const char *converted = pg_server_to_any(own.start, (int) own.length, PG_UTF8);

	return converted == own.start ? own : (Text){converted, strlen(converted)};
}

const char *
utf8_text(const char *text)
{
	return pg_server_to_any(text, (int) strlen(text), PG_UTF8);
}

const char *
server_text(const char *utf8)
{
	return pg_any_to_server(utf8, (int) strlen(utf8), PG_UTF8);
}
