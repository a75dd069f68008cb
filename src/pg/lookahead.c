/* Guessing where a scan's next rows lie. */
#include "pg/lookahead.h"

size_t lookahead_buffer;
