/* One input of a graph at a call site. */
#pragma once

#include "pg/functions/codes.h"
#include "pg/functions/features.h"
#include "pg/storage/operand_cache.h"
#include "pg/storage/partial.h"

/* How a datum becomes an operand. Its SQL type and its uses in the graph decide that. */
typedef enum Reading
{
	READING_REFUSED,
	READING_TENSOR,
	READING_HEADER,
	READING_PART,
	READING_ARRAY,
	READING_TENSOR_TEXT,
	READING_TEXT,
	READING_MODEL,
	READING_NUMBER,
	READING_INTEGER,
	READING_DTYPE,
	READING_LIST,
	READING_CATEGORIES,
	READING_FEATURES,
	/* For these, NULL is a value like any other. */
	READING_FEATURE,
	READING_LABEL,
	READING_LABELS,
	READING_TOKENS
} Reading;

typedef struct SiteInput
{
	Oid type;
	Reading reading;
	bool is_by_value;
	bool is_literal;
	FeatureColumn feature;
	/* The input's own categories, or those of its labels. */
	Categories *categories;
	Codes codes;
	/* For a text option: a copy of its last value, and how many values it has had. */
	text *last_text;
	int64 text_count;
	struct ModelSource *models;
	OperandSource source;
	PartialTensor partial;
} SiteInput;

/* Whether the graph sees a NULL. */
static inline bool
input_is_null(const SiteInput *input, NullableDatum value)
{
	return value.isnull && input->reading < READING_FEATURE;
}

static inline bool
reads_codes(const SiteInput *input)
{
	return input->reading >= READING_LABEL;
}

/* For an input that reads codes. Its categories must have been read. */
static inline Codes
input_codes(Context *cx, const SiteInput *input, NullableDatum value)
{
	return input->reading == READING_LABEL	  ? codes_of_label(input->categories, value)
		   : input->reading == READING_LABELS ? codes_of_labels(cx, input->categories, value)
											  : codes_of_tokens(cx, value);
}
