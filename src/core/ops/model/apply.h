/* Applying a model to vectors that lie end to end. No row's bits depend on the others. */
#pragma once

#include "core/ops/distance/measure.h"
#include "core/ops/model/model.h"

/* The batch node copies rows of up to this size even if no product gains by it. */
#define SHORT_SAMPLE_BYTES 1024

/* Checks that x has the shape that the model was fitted on. */
bool model_check_sample(Context *cx, const Model *model, const Shape *shape);

/* For a classifier: the position of each row's likeliest class. */
bool model_classify(Context *cx, const Model *model, Vector rows, size_t count, size_t *classes);
