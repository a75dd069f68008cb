/* Reading a Hugging Face tokenizer.json. */
#pragma once

#include "onnx/text/tokenizer.h"

/*
 * The result is in the current memory context. `json` is in UTF-8. `model_length` is how many
 * tokens the model takes, or -1 if that is free.
 */
Tokenizer *tokenizer_parse(const char *json, size_t length, int model_length);
