/* gpu-check LIBRARY [compare | brief | speed | brief-speed | failures]... */
#include "gpu/check.h"

#include <limits.h>
#include <stdio.h>

static void
log_fallback(const char *reason)
{
}

Host cpu_host;
Host gpu_host;
Gpu gpu = {.budget = (size_t) 1 << 30, .forced = true, .log = log_fallback};

int
main(int argc, char **argv)
{
	if (argc < 3)
	{
		printf("usage: gpu-check LIBRARY [compare | brief | speed | brief-speed | failures]...\n");
		return 2;
	}
	cpu_host = gpu_host = test_host();
	gpu_host.gpu = &gpu;
	gpu.library = argv[1];

	f64 start = seconds_now();

	if (!gpu_ready(&gpu))
	{
		printf("There is no GPU to check: %s\n0 passed, 1 failed\n", gpu.status);
		return 1;
	}
	printf("Device: %s, opened in %.2f s. CPU kernels: %s.\n", gpu.status, seconds_now() - start,
		   cpu_host.kernels->level);
	for (int i = 2; i < argc; i++)
	{
		if (strcmp(argv[i], "speed") == 0)
			measure_speed(INT_MAX);
		else if (strcmp(argv[i], "brief-speed") == 0)
			measure_speed(1);
		else if (strcmp(argv[i], "failures") == 0)
			check_failures();
		else
			compare_with_cpu(strcmp(argv[i], "brief") == 0 ? 1 : 8);
	}
	gpu_close(&gpu);
	return report_tests();
}
