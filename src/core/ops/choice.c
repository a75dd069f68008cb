/* A text option that is one of a few words. */
#include "core/ops/choice.h"

#include "core/base/ascii.h"

#include <stdio.h>

bool
call_choice(Context *cx, const Call *call, int index, const char *const *words, int *choice)
{
	const Operand *option = call->args[index];
	const Tensor *text = &option->tensor;

	for (*choice = 0; words[*choice] != NULL; ++*choice)
		if (option->kind == OPERAND_ABSENT || is_word(text->data, text->count, words[*choice]))
			return true;

	char list[sizeof(cx->error.hint)] = "";

	for (int i = 0; words[i] != NULL; i++)
	{
		size_t used = strlen(list);
		const char *separator = words[i + 1] == NULL ? " or " : ", ";

		(void) snprintf(list + used, sizeof(list) - used, "%s'%s'", i > 0 ? separator : "",
						words[i]);
	}
	error_set(cx, STATUS_PARAMETER, "%s has no %s \"%s\"", call->op->name,
			  call->op->parameters[index].name, excerpt(text->data, text->count).text);
	return FAIL_HINT(cx, "Use %s.", list);
}
