/* Results that the processes of a parallel query compute once between them. */
#pragma once

#include "onnx/store/store.h"

void parallel_install(void);

/* Whether this is a call in a parallel query whose arguments read no row. */
bool parallel_may_share(FunctionCallInfo fcinfo);

typedef Datum SharedWork(void *argument);

/* Gives the varlena that `work` gives for this call, in whichever process needs it first. */
Datum parallel_share(FunctionCallInfo fcinfo, const StoredModel *model, SharedWork *work,
					 void *argument);
