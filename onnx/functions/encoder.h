/* Running a model on texts, or on pairs of texts: for one call, and for a batch. */
#pragma once

#include "onnx/functions/rows.h"

typedef enum Role
{
	ROLE_IDS,
	ROLE_MASK,
	ROLE_TYPES,
	ROLE_POSITIONS,
	ROLE_COUNT
} Role;

typedef struct Sentence
{
	/* Its row in the batch. */
	int position;
	Tokens tokens;
	/* A varlena. */
	Datum result;
} Sentence;

typedef struct Encoder Encoder;

/* What a SQL function wants of a model. Its arguments are the model's name and then the texts. */
typedef struct TextTask
{
	int text_count;
	/* The output to use if the model has it. Otherwise the first of floats is used. */
	const char *output_name;
	/*
	 * Sets the results from the output for these sentences, which were padded to `length` tokens.
	 */
	bool (*read_output)(Context *cx, const Encoder *encoder, const Tensor *output, int length,
						Sentence *sentences, int count);
} TextTask;

struct Encoder
{
	const TextTask *task;
	BoundModel bound;
	Session *session;
	Tokenizer *tokenizer;
	const Port *output;
	/* The role of each input. */
	Role roles[ROLE_COUNT];
};

/* Checks that the model has a tokenizer, which can join so many texts within its max_tokens. */
bool need_tokenizer(Context *cx, const BoundModel *bound, int text_count);
/* A text in UTF-8. */
Piece piece_of_datum(Datum datum);
/* The tokens of the call's texts, cut at max_tokens. */
Tokens tokenize_arguments(const BoundModel *bound, FunctionCallInfo fcinfo, int text_count);

/* The bodies of a RowFunction and of a GroupFunction. */
Datum encode_row(Context *cx, const TextTask *task, const BoundModel *bound,
				 FunctionCallInfo fcinfo);
bool encode_group(const TextTask *task, const RowGroup *group);

/*
 * How many tokens a text may have, with the special ones, so that it is neither cut nor refused.
 * With neither max_tokens nor a fixed length, the answer is at most `usual`.
 */
bool find_token_limit(Context *cx, const BoundModel *bound, int usual, int *limit);
