/* Small models of each kind, for the C tests and the fuzzers. */
#pragma once

#include "support/support.h"

#include "core/ops/model/model.h"

/* Fits one to a few rows that are made from the vector `x`. */
bool fit_sample_model(Context *cx, ModelKind kind, const Tensor *x, StoredModel *stored);

/* One for vectors of two elements. It lasts as long as the process. */
const Model *sample_model(ModelKind kind);

/* By every function that suits it. `result` is the last one's; for an encoder, its means. */
bool apply_any_model(Context *cx, const Model *model, const Tensor *x, Tensor *result);
