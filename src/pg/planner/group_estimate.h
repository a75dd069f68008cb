/* The hook that tells the planner how few groups argmin() and argmax() make. */
#pragma once

void group_estimate_install(void);
