/* Bringing every statement to the rule in rounding.h, whenever the library was loaded. */
#pragma once

void rounding_hooks_install(void);
