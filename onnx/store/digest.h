/* A SHA-256. That of a model identifies the contents of its file and its tokenizer's. */
#pragma once

#include "onnx/base.h"

typedef struct Digest
{
	u8 bytes[32];
} Digest;
