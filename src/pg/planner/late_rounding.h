/* The rule in rounding.h, for a statement that the hooks missed. */
#pragma once

void late_rounding_install(void);
