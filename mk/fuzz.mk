# libFuzzer on each parser, under ASan and UBSan. It needs clang and runs no server.
#
#   make fuzz [FUZZ_SECONDS=600] [FUZZERS="text npy"]   that long each; add -j to run several at once
#   make fuzz-check                                     a short run of each that is always the same
#
# Corpora, logs and failing inputs are kept in $(BUILD)/fuzz/runs.

FUZZ_SECONDS ?= 600
FUZZERS ?= $(basename $(notdir $(wildcard test/fuzz/targets/*.c)))
FUZZ_BUILD = $(BUILD)/fuzz
RUN_FUZZERS = test/fuzz/run.sh $(FUZZ_BUILD)/clang-sanitize/test/fuzz/targets $(FUZZ_BUILD)/runs

.PHONY: fuzz fuzz-check fuzz-build fuzz-programs

# Parsers are the same at every SIMD level, and kernels have no branches worth steering by.
fuzz-build:
	$(MAKE) CC=clang SANITIZE=1 BUILD=$(FUZZ_BUILD) LEVELS=scalar MAKECMDGOALS=fuzz \
		CORE_EXTRA_FLAGS='-fsanitize=fuzzer-no-link -DSCALAR_ONLY' \
		FLAGS_scalar='-O0 -fno-sanitize=fuzzer-no-link' \
		fuzz-programs

FUZZ_PROGRAMS = $(FUZZERS:%=$(CORE_BUILD)/test/fuzz/targets/%)
fuzz-programs: $(FUZZ_PROGRAMS)
$(FUZZ_PROGRAMS): %: %.o $(CORE_BUILD)/test/fuzz/fuzz.o $(SUPPORT_OBJECTS) $(CORE_LIBRARY)
	$(LINK_TEST) $(CORE_LIBRARY) $(FUZZ_LIBS) -fsanitize=fuzzer
$(CORE_BUILD)/test/fuzz/targets/onnx_file: $(CORE_BUILD)/onnx/runtime/model_file.o \
	$(patsubst %.c,$(CORE_BUILD)/%.o,$(wildcard onnx/separation/*.c))
$(CORE_BUILD)/onnx/%.o: CORE_CFLAGS += -I.

# The tokenizer is built with the server's headers, and linked with the clients' JSON lexer and
# StringInfo. The fuzzer jumps out of an error as it starts, so the rest of ereport is never called.
TOKENIZER_FUZZER = $(CORE_BUILD)/test/fuzz/targets/tokenizer
TOKENIZER_OBJECTS = $(patsubst %.c,$(CORE_BUILD)/%.o,$(wildcard onnx/text/*.c))
$(TOKENIZER_FUZZER): $(TOKENIZER_OBJECTS)
$(TOKENIZER_FUZZER): FUZZ_LIBS = -L$(shell $(PG_CONFIG) --pkglibdir) -lpgcommon -lpgport -lutf8proc \
	$(patsubst %,-Wl$(comma)--defsym=%=errstart_cold,errcode errmsg errdetail errhint errfinish)
$(TOKENIZER_FUZZER).o $(TOKENIZER_OBJECTS): CORE_CFLAGS += -isystem $(shell $(PG_CONFIG) --includedir-server)
-include $(TOKENIZER_OBJECTS:.o=.d)

fuzz: $(FUZZERS:%=fuzz-long-%)
fuzz-long-%: fuzz-build
	@$(RUN_FUZZERS) $(FUZZ_SECONDS) $*

fuzz-check: fuzz-build
	@$(RUN_FUZZERS) check $(FUZZERS)
