/* What other operators share with those that take indices. */
#pragma once

#include "core/base/tensor.h"

/* Refuses a dtype that is not an integer's, unless there are no elements; `what` names them. */
bool require_integers(Context *cx, const Tensor *tensor, const char *what);
