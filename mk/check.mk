# The tests in C, which need no server, and the library that the core's benchmarks load.

SUPPORT_OBJECTS = $(patsubst %.c,$(CORE_BUILD)/%.o,$(wildcard test/support/*.c))
$(CORE_BUILD)/test/%.o $(CORE_BUILD)/bench/%.o: CORE_CFLAGS += -Itest -I.
LINK_TEST = $(CC) $(SANITIZERS) $(LDFLAGS) -o $@ $^ $(CORE_LIBS)

.PHONY: unit unit-neon bench-core

UNIT_TESTS = $(patsubst %.c,$(CORE_BUILD)/%,$(wildcard test/unit/*.c))
$(UNIT_TESTS): %: %.o $(SUPPORT_OBJECTS) $(CORE_LIBRARY)
	$(LINK_TEST)

unit: $(UNIT_TESTS)
	@status=0; for test in $^; do $$test || status=1; done; exit $$status

# ARM_SLEEF is a directory that holds Debian's arm64 SLEEF packages, unpacked. The Arm build must
# give the very bits of this one, which the oracle checks against NumPy.
ARM_CC = aarch64-linux-gnu-gcc
ARM_LIBDIR = $(ARM_SLEEF)/usr/lib/aarch64-linux-gnu
ARM_TESTS = $(BUILD)/$(ARM_CC)/test/unit
ARM_RUN = qemu-aarch64 -L /usr/aarch64-linux-gnu -E LD_LIBRARY_PATH=$(ARM_LIBDIR)
unit-neon: $(CORE_BUILD)/test/unit/levels
	$(MAKE) CC=$(ARM_CC) AR=aarch64-linux-gnu-ar LDFLAGS=-L$(ARM_LIBDIR) MAKECMDGOALS=unit \
		CORE_EXTRA_FLAGS='-isystem $(ARM_SLEEF)/usr/include/aarch64-linux-gnu -idirafter /usr/include/$(TARGET)' \
		$(ARM_TESTS)/levels
	$< --print >$(BUILD)/levels.txt
	$(ARM_RUN) $(ARM_TESTS)/levels $(BUILD)/levels.txt

bench-core: $(BUILD)/libtensor_bench.so
$(BUILD)/libtensor_bench.so: $(CORE_BUILD)/bench/core.o $(SUPPORT_OBJECTS) $(CORE_LIBRARY)
	$(LINK_TEST) -shared
