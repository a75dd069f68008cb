/* Reading the fields of a protocol buffer, which is what an ONNX file is. This needs no server. */
#pragma once

#include "core/base/context.h"

typedef struct Bytes
{
	const u8 *data;
	size_t size;
} Bytes;

typedef enum WireType
{
	WIRE_VARINT = 0,
	WIRE_FIXED64 = 1,
	WIRE_BYTES = 2,
	WIRE_FIXED32 = 5
} WireType;

typedef struct Field
{
	u32 number;
	/* The value of a varint, or the size of the contents. */
	u64 value;
	bool is_delimited;
	Bytes contents;
	/* With the tag. */
	Bytes whole;
} Field;

static inline bool
read_varint(Bytes *rest, u64 *value)
{
	*value = 0;
	for (unsigned shift = 0; shift < 64 && rest->size > 0; shift += 7)
	{
		u8 byte = *rest->data++;

		rest->size--;
		*value |= (u64) (byte & 0x7f) << shift;
		if (byte < 0x80)
			return true;
	}
	return false;
}

/* False at the end of the message, or if the field is malformed; then `rest` is unchanged. */
static inline bool
read_field(Bytes *rest, Field *field)
{
	Bytes after = *rest;
	u64 tag = 0;
	u64 size = 0;

	TRY(read_varint(&after, &tag) && tag >= 8 && tag <= UINT32_MAX);
	*field = (Field){.number = (u32) (tag >> 3), .is_delimited = (tag & 7) == WIRE_BYTES};
	switch (tag & 7)
	{
		case WIRE_VARINT:
		case WIRE_BYTES:
			TRY(read_varint(&after, &field->value));
			size = field->is_delimited ? field->value : 0;
			break;
		case WIRE_FIXED64:
			size = 8;
			break;
		case WIRE_FIXED32:
			size = 4;
			break;
		default:
			return false;
	}
	TRY(size <= after.size);
	field->contents = (Bytes){after.data, size};
	field->whole = (Bytes){rest->data, rest->size - after.size + size};
	*rest = (Bytes){after.data + size, after.size - size};
	return true;
}

static inline bool
is_text(Bytes bytes, const char *text)
{
	return bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

/* The contents of the first field of that number, or nothing. */
static inline Bytes
child_of(Bytes message, u32 number)
{
	for (Field field; read_field(&message, &field);)
		if (field.number == number && field.is_delimited)
			return field.contents;
	return (Bytes){message.data, 0};
}

/* The value of the last integer field of that number. */
static inline u64
number_of(Bytes message, u32 number, u64 if_absent)
{
	u64 value = if_absent;

	for (Field field; read_field(&message, &field);)
		if (field.number == number && !field.is_delimited)
			value = field.value;
	return value;
}
