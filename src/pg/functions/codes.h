/* Reading labels and tokens as the codes that the encoders take. */
#pragma once

#include "pg/functions/categories.h"

#include "core/ops/features/codes.h"

/* The values lie in the current memory context. A NULL array has none, nor has an unknown label. */
Codes codes_of_label(Categories *categories, NullableDatum label);
Codes codes_of_labels(Context *cx, Categories *categories, NullableDatum labels);
Codes codes_of_tokens(Context *cx, NullableDatum tokens);
