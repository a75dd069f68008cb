/* Splitting a word into tokens, by WordPiece or by Unigram. */
#include "onnx/text/subwords.h"

#include "miscadmin.h"

static bool
has_more_characters(const char *at, const char *end, int count)
{
	if (end - at <= count)
		return false;
	for (; at < end && count > 0; count--)
	{
		CHECK_FOR_INTERRUPTS();
		read_character(&at, end);
	}
	return at < end;
}

/*
 * WordPiece takes the longest token, again and again. A word that is too long, or has a part that
 * no token covers, is one unknown token.
 */
static void
add_word_pieces(const Subwords *subwords, const char *start, const char *end, IdList *list)
{
	int before = list->ids.len;
	bool is_known = !has_more_characters(start, end, subwords->max_word_characters);

	for (const char *at = start; at < end && is_known;)
	{
		Prefix prefix = at > start ? subwords->continuation : empty_prefix(&subwords->vocabulary);
		i32 id = vocabulary_match(&subwords->vocabulary, prefix, &at, end);

		add_id(list, id);
		is_known = id >= 0;
	}
	if (!is_known)
	{
		list->ids.len = before;
		add_id(list, subwords->unknown_id);
	}
}

/* The likeliest way to reach a byte of a word: its score and its last token. */
typedef struct Path
{
	f64 score;
	i32 id;
	/* The bytes of that token; 0 if there is no way yet. */
	int length;
} Path;

/*
 * The lattice holds a Path for each byte from the start of a stretch, as far as any token reaches.
 */
static Path *
path_to(StringInfo lattice, ptrdiff_t position)
{
	while (lattice->len / (int) sizeof(Path) <= position)
		appendBinaryStringInfo(lattice, (const char *) &(Path){0}, sizeof(Path));
	return (Path *) lattice->data + position;
}

static int
lattice_reach(const StringInfoData *lattice)
{
	return lattice->len / (int) sizeof(Path) - 1;
}

static void
offer(StringInfo lattice, ptrdiff_t from, Path path)
{
	Path *best = path_to(lattice, from + path.length);

	if (best->length == 0 || path.score > best->score)
		*best = path;
}

/*
 * Offers each token that starts with the character at `at`, and returns where that character ends.
 */
static const char *
offer_tokens(const Subwords *subwords, const char *stretch, const char *at, const char *end,
			 StringInfo lattice)
{
	f64 score = path_to(lattice, at - stretch)->score;
	Prefix prefix = empty_prefix(&subwords->vocabulary);
	const char *after = at;
	bool is_known = false;

	read_character(&after, end);
	for (const char *next = at;
		 next < end && prefix_extend(&subwords->vocabulary, &prefix, *next++);)
	{
		i32 id = prefix_value(&subwords->vocabulary, prefix);

		if (id < 0)
			continue;
		offer(lattice, at - stretch, (Path){score + subwords->scores[id], id, prefix.length});
		is_known |= next == after;
	}
	if (!is_known)
		offer(lattice, at - stretch,
			  (Path){score + subwords->unknown_score, subwords->unknown_id, (int) (after - at)});
	return after;
}

/*
 * Adds the tokens of the path to the lattice's end. Unknown tokens in a row are one, within a word.
 */
static void
add_best_path(const Subwords *subwords, int ids_before_word, IdList *list)
{
	Path *paths = (Path *) list->lattice.data;
	int reach = lattice_reach(&list->lattice);
	Path following = {0};

	/* Turns the path around, so that each byte on it has the token that starts there. */
	for (int at = reach; at >= 0; at -= Max(following.length, 1))
	{
		Path arriving = paths[at];

		CHECK_FOR_INTERRUPTS();
		paths[at] = following;
		following = arriving;
	}
	for (int at = 0; at < reach; at += paths[at].length)
	{
		int count = id_count(list);

		CHECK_FOR_INTERRUPTS();
		ASSERT(paths[at].length > 0);
		if (paths[at].id != subwords->unknown_id || count == ids_before_word ||
			((const i32 *) list->ids.data)[count - 1] != subwords->unknown_id)
			add_id(list, paths[at].id);
	}
}

/*
 * Unigram takes the tokens whose scores have the greatest sum, by Viterbi's algorithm. Every path
 * passes a place that no token spans. So a word is done in stretches that end at such places, which
 * keeps the lattice small in a script that has no spaces.
 */
static void
add_likeliest_tokens(const Subwords *subwords, const char *start, const char *end, IdList *list)
{
	int ids_before_word = id_count(list);
	f64 score = 0;

	for (const char *at = start; at < end && !is_full(list); start = at)
	{
		resetStringInfo(&list->lattice);
		path_to(&list->lattice, 0)->score = score;
		do
			at = offer_tokens(subwords, start, at, end, &list->lattice);
		while (at - start < lattice_reach(&list->lattice));
		score = path_to(&list->lattice, at - start)->score;
		add_best_path(subwords, ids_before_word, list);
	}
}

void
add_word(const Subwords *subwords, const char *start, const char *end, IdList *list)
{
	if (subwords->scores != NULL)
		add_likeliest_tokens(subwords, start, end, list);
	else
		add_word_pieces(subwords, start, end, list);
}
