/* A JSON document in UTF-8, as a tree. */
#pragma once

#include "onnx/text/characters.h"

typedef enum JsonKind
{
	KIND_NULL,
	KIND_FALSE,
	KIND_TRUE,
	KIND_NUMBER,
	KIND_STRING,
	KIND_ARRAY,
	KIND_OBJECT
} JsonKind;

/* A value is followed in memory by those that it holds. An object holds keys and values in turn. */
typedef struct Json
{
	JsonKind kind;
	/* The bytes of a string, the items of an array, or the members of an object. */
	int length;
	union
	{
		f64 number;
		const char *text;
		/* How many values an array or an object holds, at any depth. */
		int descendants;
	};
} Json;

typedef struct JsonDocument
{
	Json *root;
	char *strings;
} JsonDocument;

/* Raises 22P02 if it is not JSON. */
JsonDocument json_parse(Piece source);
void json_free(JsonDocument document);

/* NULL if the member is absent or null, or if `object` is not an object. */
const Json *json_member(const Json *object, const char *key);
/* False if `value` is not a string. */
bool json_equals(const Json *value, const char *string);

static inline bool
json_is(const Json *value, JsonKind kind)
{
	return value != NULL && value->kind == kind;
}

static inline const Json *
json_next(const Json *value)
{
	return value + 1 + (value->kind >= KIND_ARRAY ? value->descendants : 0);
}

#define FOR_EACH_ITEM(item, array) \
	for (const Json *item = (array) + 1; item < json_next(array); item = json_next(item))
/* A key's value is `key + 1`. */
#define FOR_EACH_KEY(key, object) \
	for (const Json *key = (object) + 1; key < json_next(object); key = json_next(key + 1))
