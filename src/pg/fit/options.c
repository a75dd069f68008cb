/* The jsonb options of the aggregates that fit a model. */
#include "pg/fit/options.h"

#include "lib/stringinfo.h"
#include "utils/builtins.h"

/* Sets the field, or is false. */
typedef bool (*ValueReader)(const JsonbValue *value, void *field, FitOptions *options);

typedef struct ValueKind
{
	ValueReader read;
	const char *description;
} ValueKind;

f64
json_number(const JsonbValue *value)
{
	return DatumGetFloat8(
		DirectFunctionCall1(numeric_float8_no_overflow, NumericGetDatum(value->val.numeric)));
}

static bool
is_word(const JsonbValue *value, const char *word)
{
	return value->type == jbvString && (size_t) value->val.string.len == strlen(word) &&
		   memcmp(value->val.string.val, word, strlen(word)) == 0;
}

static bool
is_between(const JsonbValue *value, f64 least, f64 most)
{
	return value->type == jbvNumeric && json_number(value) >= least && json_number(value) <= most;
}

static bool
read_flag(const JsonbValue *value, void *field, FitOptions *options)
{
	TRY(value->type == jbvBool);
	*(bool *) field = value->val.boolean;
	return true;
}

static bool
read_amount(const JsonbValue *value, void *field, FitOptions *options)
{
	TRY(is_between(value, 0, DBL_MAX));
	*(f64 *) field = json_number(value);
	return true;
}

/* So that products and quotients of such numbers stay in range. */
static bool
is_moderate(const JsonbValue *value)
{
	return is_between(value, 1e-100, 1e100);
}

static bool
read_positive(const JsonbValue *value, void *field, FitOptions *options)
{
	return is_moderate(value) && read_amount(value, field, options);
}

static bool
read_whole(const JsonbValue *value, f64 least, f64 most, i64 *field)
{
	TRY(is_between(value, least, most) && json_number(value) == floor(json_number(value)));
	*field = (i64) json_number(value);
	return true;
}

static bool
read_count(const JsonbValue *value, void *field, FitOptions *options)
{
	return read_whole(value, 1, PG_INT32_MAX, field);
}

static bool
read_starts(const JsonbValue *value, void *field, FitOptions *options)
{
	return is_word(value, "auto") || read_count(value, field, options);
}

static bool
read_limit(const JsonbValue *value, void *field, FitOptions *options)
{
	*(i64 *) field = PG_INT32_MAX;
	return value->type == jbvNull || read_count(value, field, options);
}

static bool
read_seed(const JsonbValue *value, void *field, FitOptions *options)
{
	return value->type == jbvNull || read_whole(value, 0, PG_UINT32_MAX, field);
}

/* For an array of strings, or an object of positive numbers. */
static bool
read_container(const JsonbValue *value, uint32 kind, JsonbContainer **field)
{
	TRY(value->type == jbvBinary && (value->val.binary.data->header & kind) != 0);

	JsonbIterator *items = JsonbIteratorInit(value->val.binary.data);
	JsonbValue item;

	for (JsonbIteratorToken token; (token = JsonbIteratorNext(&items, &item, true)) != WJB_DONE;)
		TRY(token == WJB_ELEM ? item.type == jbvString : token != WJB_VALUE || is_moderate(&item));
	*field = value->val.binary.data;
	return true;
}

static bool
read_names(const JsonbValue *value, void *field, FitOptions *options)
{
	return read_container(value, JB_FARRAY, field);
}

static bool
read_class_weight(const JsonbValue *value, void *field, FitOptions *options)
{
	options->is_balanced = is_word(value, "balanced");
	return options->is_balanced || value->type == jbvNull ||
		   read_container(value, JB_FOBJECT, field);
}

static const ValueKind flag = {read_flag, "true or false"};
static const ValueKind amount = {read_amount, "a number that is not negative"};
static const ValueKind positive = {read_positive, "a number from 1e-100 to 1e100"};
static const ValueKind count = {read_count, "a positive integer"};
static const ValueKind starts = {read_starts, "a positive integer or \"auto\""};
static const ValueKind limit = {read_limit, "a positive integer or null"};
static const ValueKind seed = {read_seed, "an integer from 0 to 4294967295"};
static const ValueKind names = {read_names, "an array of column names"};
static const ValueKind class_weights = {
	read_class_weight, "\"balanced\", null, or an object of numbers from 1e-100 to 1e100"};

#define ITERATIVE (KIND_BIT(MODEL_LOGISTIC) | KIND_BIT(MODEL_KMEANS))

static const struct
{
	const char *name;
	unsigned kinds;
	const ValueKind *value;
	size_t offset;
} known[] = {
	{"scale", KIND_BIT(MODEL_ENCODER), &flag, offsetof(FitOptions, scale)},
	{"max_categories", KIND_BIT(MODEL_ENCODER), &limit, offsetof(FitOptions, max_categories)},
	{"categorical", KIND_BIT(MODEL_ENCODER), &names, offsetof(FitOptions, categorical)},
	{"ignore", KIND_BIT(MODEL_ENCODER), &names, offsetof(FitOptions, ignore)},
	{"whiten", KIND_BIT(MODEL_PCA), &flag, offsetof(FitOptions, whiten)},
	{"alpha", KIND_BIT(MODEL_RIDGE), &amount, offsetof(FitOptions, alpha)},
	{"C", KIND_BIT(MODEL_LOGISTIC), &positive, offsetof(FitOptions, c)},
	{"class_weight", KIND_BIT(MODEL_LOGISTIC), &class_weights, offsetof(FitOptions, class_weight)},
	{"random_state", KIND_BIT(MODEL_KMEANS), &seed, offsetof(FitOptions, random_state)},
	{"n_init", KIND_BIT(MODEL_KMEANS), &starts, offsetof(FitOptions, n_init)},
	{"max_iter", ITERATIVE, &count, offsetof(FitOptions, max_iter)},
	{"tol", ITERATIVE, &amount, offsetof(FitOptions, tol)},
};

static void
read_option(ModelKind kind, const JsonbValue *key, const JsonbValue *value, FitOptions *options)
{
	StringInfoData others;

	for (size_t i = 0; i < lengthof(known); i++)
	{
		if ((known[i].kinds & KIND_BIT(kind)) == 0 || !is_word(key, known[i].name))
			continue;
		if (!known[i].value->read(value, (char *) options + known[i].offset, options))
			ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
							errmsg("option \"%s\" of fit_%s must be %s", known[i].name,
								   model_kind_name(kind), known[i].value->description)));
		return;
	}
	initStringInfo(&others);
	for (size_t i = 0; i < lengthof(known); i++)
		if ((known[i].kinds & KIND_BIT(kind)) != 0)
			appendStringInfo(&others, "%s%s", others.len > 0 ? ", " : "", known[i].name);
	ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
					errmsg("fit_%s has no option \"%s\"", model_kind_name(kind),
						   excerpt(key->val.string.val, (size_t) key->val.string.len).text),
					errhint("Its options are: %s.", others.data)));
}

FitOptions
read_options(ModelKind kind, Jsonb *given)
{
	FitOptions options = {.alpha = 1,
						  .c = 1,
						  .tol = 1e-4,
						  .max_iter = kind == MODEL_LOGISTIC ? 1000 : 300,
						  .n_init = 1,
						  .max_categories = 100,
						  .scale = true};

	if (given == NULL)
		return options;
	if (!JB_ROOT_IS_OBJECT(given))
		ereport(ERROR,
				(errcode(ERRCODE_INVALID_PARAMETER_VALUE),
				 errmsg("the options of fit_%s must be a JSON object", model_kind_name(kind))));

	JsonbIterator *members = JsonbIteratorInit(&given->root);
	JsonbValue key = {0};
	JsonbValue item;

	for (JsonbIteratorToken token; (token = JsonbIteratorNext(&members, &item, true)) != WJB_DONE;)
		if (token == WJB_KEY)
			key = item;
		else if (token == WJB_VALUE)
			read_option(kind, &key, &item, &options);
	return options;
}

Jsonb *
copy_options(const Jsonb *options, MemoryContext memory)
{
	return options == NULL
			   ? NULL
			   : memcpy(MemoryContextAlloc(memory, VARSIZE(options)), options, VARSIZE(options));
}

bool
is_same_options(const Jsonb *a, const Jsonb *b)
{
	if (a == NULL || b == NULL)
		return a == b;
	return (VARSIZE(a) == VARSIZE(b) && memcmp(a, b, VARSIZE(a)) == 0) ||
		   compareJsonbContainers((JsonbContainer *) &a->root, (JsonbContainer *) &b->root) == 0;
}

void
check_same_options(const Jsonb *a, const Jsonb *b)
{
	if (!is_same_options(a, b))
		ereport(ERROR, (errcode(ERRCODE_INVALID_PARAMETER_VALUE),
						errmsg("the options must be the same for every row of a group")));
}
