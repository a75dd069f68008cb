/* A text option that is one of a few words, such as a convolution's mode. */
#pragma once

#include "core/graph/operator.h"

/*
 * For `infer`. Sets `choice` to the position of the option's word, in any letter case, among
 * `words`, which end in NULL. An absent option is the first.
 */
bool call_choice(Context *cx, const Call *call, int index, const char *const *words, int *choice);
