/*
 * Choosing the order in which an einsum multiplies its operands, two at a time.
 *
 * A few terms are tried in every order. Until only that few are left, the pair whose product frees
 * the most memory goes first.
 */
#include "core/ops/linalg/contraction_order.h"

/* These have 180 orders. */
#define FEW_TERMS 5
/* Storing an element and reading it back takes about as long as this many multiplications. */
#define STORE_COST 8
/* An order with a product past the size limit is chosen only if every order has one. */
#define OVERSIZE_COST 1e200

typedef struct Search
{
	const Equation *equation;
	LabelSet output;
} Search;

/* The labels that at least two of the terms have, and at least three. The output counts twice. */
typedef struct Sharing
{
	LabelSet twice;
	LabelSet thrice;
} Sharing;

static f64
element_count(const Search *search, LabelSet labels)
{
	f64 count = 1;

	for (int first = 0; first < LABEL_COUNT; first += 64)
		for (u64 word = (u64) (labels >> first); word != 0; word &= word - 1)
			count *= search->equation->lengths[first + __builtin_ctzll(word)];
	return count;
}

static Sharing
sharing_of(const Search *search, const LabelSet *terms, int count)
{
	Sharing sharing = {search->output, search->output};
	LabelSet once = 0;

	for (int i = 0; i < count; i++)
	{
		sharing.thrice |= sharing.twice & terms[i];
		sharing.twice |= once & terms[i];
		once |= terms[i];
	}
	return sharing;
}

static Contraction
contraction_of(const Sharing *sharing, const LabelSet *terms, int left, int right)
{
	LabelSet a = terms[left];
	LabelSet b = terms[right];

	return (Contraction){(a & b & sharing->thrice) | ((a ^ b) & sharing->twice), (u8) left,
						 (u8) right};
}

static void
apply(const Contraction *contraction, LabelSet *terms, int count)
{
	ASSERT(contraction->left < contraction->right && contraction->right < count);
	terms[contraction->left] = contraction->kept;
	terms[contraction->right] = terms[count - 1];
}

static f64
cost_of(const Search *search, const Contraction *pair, const LabelSet *terms)
{
	f64 size = element_count(search, pair->kept);

	if (size > (f64) MAX_DATA_BYTES / sizeof(f64) && pair->kept != search->output)
		return OVERSIZE_COST + size;
	return element_count(search, pair->kept | (terms[pair->left] & terms[pair->right])) +
		   STORE_COST * size;
}

static f64
memory_growth(const Search *search, const Contraction *pair, const LabelSet *terms)
{
	return element_count(search, pair->kept) - element_count(search, terms[pair->left]) -
		   element_count(search, terms[pair->right]);
}

/* NOLINTBEGIN(misc-no-recursion): no deeper than FEW_TERMS */
static f64 choose_pair(const Search *search, const LabelSet *terms, int count, Contraction *best);

/* The cost of the cheapest order that starts with this pair. */
static f64
cost_to_finish(const Search *search, const Contraction *pair, const LabelSet *terms, int count)
{
	LabelSet rest[FEW_TERMS];
	Contraction next;

	ASSERT(count >= 2 && count <= FEW_TERMS);
	memcpy(rest, terms, sizeof(LabelSet) * (size_t) count);
	apply(pair, rest, count);
	return cost_of(search, pair, terms) +
		   (count > 2 ? choose_pair(search, rest, count - 1, &next) : 0);
}

static f64
choose_pair(const Search *search, const LabelSet *terms, int count, Contraction *best)
{
	Sharing sharing = sharing_of(search, terms, count);
	f64 least = INFINITY;

	*best = contraction_of(&sharing, terms, 0, 1);
	for (int left = 0; left < count; left++)
		for (int right = left + 1; right < count; right++)
		{
			Contraction pair = contraction_of(&sharing, terms, left, right);
			f64 score = count > FEW_TERMS ? memory_growth(search, &pair, terms)
										  : cost_to_finish(search, &pair, terms, count);

			if (score < least)
			{
				least = score;
				*best = pair;
			}
		}
	return least;
}
/* NOLINTEND(misc-no-recursion) */

bool
order_contractions(Context *cx, const Equation *equation, LabelSet *terms, int count,
				   Contraction *order)
{
	Search search = {equation, 0};

	for (int i = 0; i < count; i++)
		search.output |= terms[i] & labels_as_set(&equation->output);
	for (; count > 1; count--, order++)
	{
		TRY(context_continue(cx));
		choose_pair(&search, terms, count, order);
		apply(order, terms, count);
	}
	return true;
}
