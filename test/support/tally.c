/* Counting checks and tests. */
#include "support/support.h"

#include <stdarg.h>
#include <stdio.h>

#define FAILURES_SHOWN 12

static long checks;
static long failed_checks;
static int passed_tests;
static int failed_tests;

void
check(bool passed, const char *format, ...)
{
	va_list arguments;

	checks++;
	if (passed || ++failed_checks > FAILURES_SHOWN)
		return;
	va_start(arguments, format);
	printf("  ");
	vprintf(format, arguments);
	printf("\n");
	va_end(arguments);
}

void
end_test(const char *name)
{
	bool passed = checks > 0 && failed_checks == 0;

	printf("%s: %s (%ld of %ld checks)\n", passed ? "ok" : "FAILED", name, checks - failed_checks,
		   checks);
	(void) fflush(stdout);
	*(passed ? &passed_tests : &failed_tests) += 1;
	checks = failed_checks = 0;
}

int
report_tests(void)
{
	printf("%d passed, %d failed\n", passed_tests, failed_tests);
	return failed_tests > 0 || passed_tests == 0;
}
