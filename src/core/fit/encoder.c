/* Fitting an encoder from the summaries of its columns. */
#include "core/fit/encoder.h"

typedef bool (*Precedes)(const TallyEntry *a, const TallyEntry *b);

/* The model's tensors, each filled up to the column at hand. */
typedef struct EncoderParts
{
	ColumnLayout *layout;
	f64 *means;
	f64 *scales;
	i32 *positions;
	char *names;
	char *categories;
} EncoderParts;

typedef struct EncoderSizes
{
	size_t numbers;
	size_t categories;
	size_t name_bytes;
	size_t category_bytes;
} EncoderSizes;

bool
encoder_set_width(Context *cx, const EncoderSummary *summary, ColumnSummary *column, size_t width)
{
	if (column->numbers != NULL)
		return width == column->width ||
			   FAIL(cx, STATUS_DATA, "column \"%s\" has %zu elements in one row and %zu in another",
					excerpt(column->name, strlen(column->name)).text, column->width, width);

	NumberSummary *numbers = context_allocate_in(cx, summary->pool, width * sizeof(NumberSummary));

	TRY(numbers != NULL && context_clear(cx, numbers, width * sizeof(NumberSummary)));
	column->numbers = numbers;
	column->width = width;
	return true;
}

bool
encoder_fail_infinite(Context *cx, const char *name)
{
	error_set(cx, STATUS_DATA, "column \"%s\" holds an infinity", excerpt(name, strlen(name)).text);
	return FAIL_HINT(cx, "To treat it as missing, replace it with NULL.");
}

/* Chan's formula. */
static void
combine_numbers(NumberSummary *own, const NumberSummary *other)
{
	if (own->count == 0 || other->count == 0)
	{
		*own = own->count == 0 ? *other : *own;
		return;
	}

	f64 gap = (other->origin - own->origin) + (other->mean - own->mean);
	f64 share = other->count / (own->count + other->count);

	own->squares += other->squares + gap * gap * own->count * share;
	own->mean += gap * share;
	own->count += other->count;
}

bool
encoder_combine(Context *cx, EncoderSummary *summary, const EncoderSummary *other)
{
	ASSERT(summary->column_count == other->column_count);
	summary->rows += other->rows;
	for (size_t i = 0; i < summary->column_count; i++)
	{
		ColumnSummary *own = &summary->columns[i];
		const ColumnSummary *theirs = &other->columns[i];

		own->nulls += theirs->nulls;
		TRY(theirs->numbers == NULL || encoder_set_width(cx, summary, own, theirs->width));
		for (size_t j = 0; j < theirs->width; j++)
		{
			TRY(context_continue_at(cx, j));
			combine_numbers(&own->numbers[j], &theirs->numbers[j]);
		}
		for (size_t j = 0; j < theirs->categories.slot_count; j++)
		{
			const TallyEntry *entry = &theirs->categories.slots[j];

			TRY(context_continue_at(cx, j));
			TRY(entry->text == NULL ||
				tally_add(cx, summary->pool, &own->categories, (Text){entry->text, entry->length},
						  entry->number));
		}
	}
	return true;
}

/* A stable merge sort. Unlike qsort(), it can be interrupted. */
static bool
sort_entries(Context *cx, const TallyEntry **entries, size_t count, Precedes precedes)
{
	const TallyEntry **merged = NULL;

	TRY((merged = context_allocate(cx, count * sizeof(TallyEntry *))) != NULL);
	for (size_t run = 1; run < count; run *= 2)
	{
		for (size_t first = 0; first < count; first += 2 * run)
		{
			size_t middle = LESSER(first + run, count);
			size_t end = LESSER(middle + run, count);

			for (size_t at = first, left = first, right = middle; at < end; at++)
			{
				bool takes_right =
					left == middle || (right < end && precedes(entries[right], entries[left]));

				TRY(context_continue_at(cx, at));
				merged[at] = entries[takes_right ? right++ : left++];
			}
		}
		TRY(context_copy(cx, (void *) entries, (const void *) merged,
						 count * sizeof(TallyEntry *)));
	}
	context_drop(cx, (const void *) merged);
	return true;
}

static bool
precedes_by_text(const TallyEntry *a, const TallyEntry *b)
{
	return strcmp(a->text, b->text) < 0;
}

static bool
precedes_by_count(const TallyEntry *a, const TallyEntry *b)
{
	return a->number < b->number;
}

/* Which categories share a position: those below a count, and the first few that have it. */
typedef struct Rarity
{
	i64 count;
	size_t ties;
} Rarity;

/* As in scikit-learn, the later of two categories with one count is the more frequent. */
static bool
find_rarity(Context *cx, const TallyEntry **entries, size_t count, size_t rare_count,
			Rarity *rarity)
{
	const TallyEntry **sorted = context_allocate(cx, count * sizeof(TallyEntry *));

	TRY(sorted != NULL &&
		context_copy(cx, (void *) sorted, (const void *) entries, count * sizeof(TallyEntry *)));
	TRY(sort_entries(cx, sorted, count, precedes_by_count));
	*rarity = (Rarity){sorted[rare_count - 1]->number, 0};
	for (size_t i = 0; i < rare_count; i++)
		rarity->ties += sorted[i]->number == rarity->count;
	return true;
}

static bool
write_categories(Context *cx, const ColumnSummary *column, size_t most, EncoderParts *next)
{
	const TallyEntry null = {.number = column->nulls};
	ColumnLayout *layout = next->layout;
	const TallyEntry **entries =
		context_allocate(cx, (column->categories.count + 1) * sizeof(TallyEntry *));
	Rarity rarity = {0};
	size_t count = 0;
	i32 frequent_count = 0;

	TRY(entries != NULL);
	for (size_t i = 0; i < column->categories.slot_count; i++)
		if (column->categories.slots[i].text != NULL)
			entries[count++] = &column->categories.slots[i];
	TRY(sort_entries(cx, entries, count, precedes_by_text));
	layout->category_count = (i32) count;
	if (column->nulls > 0)
		entries[count++] = &null;
	layout->width = (i32) LESSER(count, most);
	if (count > most)
	{
		layout->shared_position = layout->width - 1;
		TRY(find_rarity(cx, entries, count, count - (most - 1), &rarity));
	}
	for (size_t i = 0; i < count; i++)
	{
		const TallyEntry *entry = entries[i];
		bool is_rare_tie = entry->number == rarity.count && rarity.ties > 0;
		i32 position = entry->number < rarity.count || is_rare_tie ? layout->shared_position
																   : frequent_count++;

		TRY(context_continue_at(cx, i));
		rarity.ties -= is_rare_tie;
		if (entry == &null)
			layout->null_position = position;
		else
		{
			*next->positions++ = position;
			next->categories = mempcpy(next->categories, entry->text, entry->length + 1);
		}
	}
	return true;
}

/* A missing value counts as the mean, so it adds a row and no deviation. */
static bool
write_numbers(Context *cx, const EncoderSummary *summary, const ColumnSummary *column,
			  EncoderParts *next)
{
	next->layout->width = (i32) column->width;
	for (size_t i = 0; i < column->width; i++)
	{
		const NumberSummary *own = &column->numbers[i];
		f64 spread = summary->standardizes ? sqrt(own->squares / (f64) summary->rows) : 1;

		TRY(context_continue_at(cx, i));
		*next->means++ = own->origin + own->mean;
		*next->scales++ = spread == 0 ? 1 : spread;
	}
	return true;
}

static bool
measure_parts(Context *cx, const EncoderSummary *summary, EncoderSizes *sizes)
{
	*sizes = (EncoderSizes){0};
	for (size_t i = 0; i < summary->column_count; i++)
	{
		const ColumnSummary *column = &summary->columns[i];

		TRY(context_continue(cx));
		sizes->numbers += column->width;
		sizes->categories += column->categories.count;
		sizes->name_bytes += strlen(column->name) + 1;
		for (size_t j = 0; j < column->categories.slot_count; j++)
			if (column->categories.slots[j].text != NULL)
				sizes->category_bytes += column->categories.slots[j].length + 1;
	}
	if (2 * sizeof(f64) * sizes->numbers + sizeof(i32) * sizes->categories +
			sizes->category_bytes <=
		MAX_MODEL_FILE_BYTES)
		return true;
	error_set(cx, STATUS_LIMIT, "the encoder would take over %zu MiB", MAX_MODEL_FILE_BYTES >> 20);
	return FAIL_HINT(cx, "List columns of free text or identifiers in the option \"ignore\".");
}

bool
fit_encoder(Context *cx, const EncoderSummary *summary, StoredModel *stored)
{
	Model model = {.kind = MODEL_ENCODER};
	b8 standardizes = summary->standardizes;
	EncoderSizes sizes;
	EncoderParts parts;

	TRY(measure_parts(cx, summary, &sizes));
	TRY(ALLOCATE(cx, parts.layout, summary->column_count) &&
		ALLOCATE(cx, parts.means, sizes.numbers) && ALLOCATE(cx, parts.scales, sizes.numbers));
	TRY(ALLOCATE(cx, parts.positions, sizes.categories) &&
		ALLOCATE(cx, parts.names, sizes.name_bytes) &&
		ALLOCATE(cx, parts.categories, sizes.category_bytes));

	EncoderParts next = parts;
	int mark = cx->held_count;

	for (size_t i = 0; i < summary->column_count; i++, next.layout++)
	{
		const ColumnSummary *column = &summary->columns[i];

		*next.layout = (ColumnLayout){(i32) column->kind, 0, 0, -1, -1};
		next.names = mempcpy(next.names, column->name, strlen(column->name) + 1);
		TRY(column->kind == COLUMN_CATEGORIES
				? write_categories(cx, column, summary->most_categories, &next)
				: write_numbers(cx, summary, column, &next));
		context_release(cx, mark);
	}
	model_set(&model, PART_MEAN, (Shape){1, {(i32) sizes.numbers}}, parts.means);
	model_set(&model, PART_SCALE, (Shape){1, {(i32) sizes.numbers}}, parts.scales);
	model_set(&model, PART_ROWS, (Shape){0}, &summary->rows);
	model_set(&model, PART_LAYOUT, (Shape){2, {(i32) summary->column_count, LAYOUT_FIELDS}},
			  parts.layout);
	model_set(&model, PART_POSITIONS, (Shape){1, {(i32) sizes.categories}}, parts.positions);
	model_set(&model, PART_STANDARDIZE, (Shape){0}, &standardizes);
	model_set(&model, PART_COLUMNS, (Shape){1, {(i32) sizes.name_bytes}}, parts.names);
	model_set(&model, PART_CATEGORIES, (Shape){1, {(i32) sizes.category_bytes}}, parts.categories);
	return model_write(cx, &model, stored);
}
