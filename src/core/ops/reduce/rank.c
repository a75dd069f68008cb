/* Finding the key at a rank of the sorted order, a byte at a time. */
#include "core/ops/reduce/rank.h"

bool
select_rank(Context *cx, Ordering ordering, const void *line, size_t length, size_t rank,
			KeyRange *selection)
{
	KeyRange found = {0, ordering.last, length, rank};

	ASSERT(rank < length);
	for (size_t byte = ordering.size; byte-- > 0 && found.count > 1;)
	{
		u32 counts[RADIX] = {0};
		u64 digit = 0;

		for (size_t i = 0; i < length; i++)
		{
			u64 offset = key_at(&ordering, line, i) - found.low;

			TRY(context_continue_at(cx, i));
			if (offset <= found.high - found.low)
				counts[offset >> 8 * byte]++;
		}
		for (; found.rank >= counts[digit]; digit++)
			found.rank -= counts[digit];
		found.count = counts[digit];
		found.low += digit << 8 * byte;
		found.high = found.low + ((u64) 1 << 8 * byte) - 1;
	}
	*selection = found;
	return true;
}
