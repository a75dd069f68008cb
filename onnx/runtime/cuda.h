/* ONNX Runtime's CUDA provider. */
#pragma once

#include "onnx/runtime/runtime.h"

/* Whether the Host has the GPU, and the library has the provider. */
bool cuda_is_wanted(const Host *host);
/* Makes the session that gets these options use the Host's GPU. */
bool cuda_add_provider(Context *cx, OrtSessionOptions *options);
