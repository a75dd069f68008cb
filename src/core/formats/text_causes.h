/* Recognising the usual ways in which pasted text goes wrong, so that the error can name them. */
#pragma once

#include "core/formats/scanner.h"

/* A 22P02 for text that has no place here; `otherwise` is the cause if it is not recognised. */
void scanner_error_unexpected(Scanner *in, const char *otherwise);
#define FAIL_UNEXPECTED(in, otherwise) (scanner_error_unexpected(in, otherwise), false)

/* A 22P02 with a hint about decimal commas and thousands separators. */
bool fail_decimal_comma(Scanner *in, const char *cause);

/* Whether the parenthesis at the position, inside `depth` lists, may be a spreadsheet's minus. */
bool is_accounting_negative(const Scanner *in, int depth);
