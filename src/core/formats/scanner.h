/* A position in text that is being parsed: a tensor's text form, or a file's header. */
#pragma once

#include "core/base/tensor.h"

typedef struct Scanner
{
	Context *cx;
	const char *start;
	const char *at;
	const char *end;
} Scanner;

/* The next byte, or 0 at the end. */
static inline char
scanner_peek(const Scanner *in)
{
	return (char) (in->at < in->end ? *in->at : '\0');
}

/* The length of the non-ASCII UTF-8 character at the position, or 0. */
size_t scanner_wide_character(const Scanner *in, u32 *code);
/* The length of the non-ASCII space at the position, or 0. */
size_t scanner_wide_space(const Scanner *in);
/* Skips white space and invisible characters. Returns true if there was any white space. */
bool scanner_skip_space(Scanner *in);
/* Skips white space, then `token` if it comes next. */
bool scanner_accept(Scanner *in, const char *token);

/* Sets a 22P02 that gives the cause, the position and a short quotation. */
void scanner_error(Scanner *in, const char *cause);
#define FAIL_SYNTAX(in, cause) (scanner_error(in, cause), false)

/* Adds the position and a quotation to the error that is set. */
void scanner_locate_error(Scanner *in);
