/* The text of a category or a class, which no setting changes. A model holds it in UTF-8. */
#pragma once

#include "pg/call.h"

#include "core/formats/json_header.h"

typedef struct TextWriter
{
	Oid type;
	bool depends_on_settings;
	FmgrInfo output;
} TextWriter;

/* For a base type. What the writer needs later is kept in `memory`. */
void text_writer_start(TextWriter *writer, Oid type, MemoryContext memory);

/* It is not terminated, and lies in the value or in the current memory context. */
Text value_text(TextWriter *writer, Datum value);

/* To UTF-8 and back. Each may give its argument. */
const char *utf8_text(const char *text);
const char *server_text(const char *utf8);
