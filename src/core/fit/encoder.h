/* Fitting an encoder: the moments of each number, and the count of each category. */
#pragma once

#include "core/fit/tally.h"
#include "core/ops/model/model.h"

/* Of the values that were not missing. */
typedef struct NumberSummary
{
	f64 count;
	/* The first value. The mean is relative to it, and so keeps its digits when they are large. */
	f64 origin;
	f64 mean;
	/* The sum of the squared deviations. */
	f64 squares;
} NumberSummary;

typedef struct ColumnSummary
{
	/* In UTF-8, as the categories are. */
	const char *name;
	ColumnKind kind;
	/* NULL until a row has shown how many numbers the column has. */
	NumberSummary *numbers;
	size_t width;
	Tally categories;
	i64 nulls;
} ColumnSummary;

typedef struct EncoderSummary
{
	void *pool;
	bool standardizes;
	/* At least 1. */
	size_t most_categories;
	i64 rows;
	size_t column_count;
	ColumnSummary *columns;
} EncoderSummary;

/* Makes room for a column's numbers, or checks that it has so many. */
bool encoder_set_width(Context *cx, const EncoderSummary *summary, ColumnSummary *column,
					   size_t width);
/* Sets the error for an infinity in this column, and is false. */
bool encoder_fail_infinite(Context *cx, const char *name);

/* NaN is a missing value. */
static inline bool
encoder_add_number(Context *cx, const ColumnSummary *column, size_t index, f64 value)
{
	NumberSummary *own = &column->numbers[index];

	if (!isfinite(value))
		return isnan(value) || encoder_fail_infinite(cx, column->name);
	own->origin = own->count == 0 ? value : own->origin;
	value -= own->origin;

	f64 deviation = value - own->mean;

	own->count++;
	own->mean += deviation / own->count;
	own->squares += deviation * (value - own->mean);
	return true;
}

/* The two must have the same columns. */
bool encoder_combine(Context *cx, EncoderSummary *summary, const EncoderSummary *other);

bool fit_encoder(Context *cx, const EncoderSummary *summary, StoredModel *stored);
