/* Reading the columns of a row for an encoder. */
#pragma once

#include "pg/array_items.h"
#include "pg/fit/value_text.h"

#include "core/ops/model/model.h"

#include "access/htup.h"
#include "access/tupdesc.h"

typedef struct ColumnReader
{
	const char *name;
	/* From 0. */
	int attribute;
	ColumnKind kind;
	/* The base type of a number or of an array's items; InvalidOid for a tensor. */
	Oid number_type;
	ItemLayout items;
	TextWriter writer;
} ColumnReader;

/* The values of rows of one type. */
typedef struct RowReader
{
	TupleDesc columns;
	/* Changes whenever the type's columns do. */
	uint64 identifier;
	Datum *values;
	bool *nulls;
} RowReader;

/* These two allocate in the current memory context. */
void row_reader_start(RowReader *reader, HeapTupleHeader row);
/* Raises an error unless the column's type can be read as that kind. */
void column_reader_start(ColumnReader *column, const RowReader *reader, int attribute,
						 ColumnKind kind);

/* The same for two rows only if they have the same columns. */
uint64 row_type_identifier(HeapTupleHeader row);

/* The kind that a column's type has by itself. A type that has none is an error. */
ColumnKind column_kind(const RowReader *reader, int attribute);
/* A name that no column has is an error, and so is one that two have. */
int column_named(const RowReader *reader, const char *name);

void row_read(const RowReader *reader, HeapTupleHeader row);

/* A date or a timestamp gives seconds since 1970. */
f64 column_number(Context *cx, const ColumnReader *column, Datum value);
/* The elements of an array or a tensor, with NaN for NULL. The Context holds them. */
const f64 *column_numbers(Context *cx, const ColumnReader *column, Datum value, size_t *count);
