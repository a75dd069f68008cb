# clang-tidy on all C. A stamp for each file lets it run in parallel and skip what has not changed.

ifdef PGXS
TIDY_SOURCES = $(filter-out $(TIDY_SKIPPED),$(shell find $(wildcard src gpu onnx test bench) -name '*.c' -o -name '*.cpp'))
TIDY_STAMPS = $(TIDY_SOURCES:%=$(BUILD)/tidy/%.ok)
TIDY_HEADERS = $(shell find $(wildcard src gpu onnx test) -name '*.h' -o -name .clang-tidy) .clang-tidy
TIDY_FLAGS = -D_GNU_SOURCE -Itest $(PG_FLAGS) $(WARNINGS) $(CLANG_WARNINGS) -Werror

$(BUILD)/tidy/src/kernels/%: TIDY_FLAGS += -DLEVEL=scalar $(TEMPLATE_WARNINGS) \
	$(if $(filter avx2,$(LEVELS)),$(FLAGS_avx2))

$(BUILD)/tidy/%.ok: % $(TIDY_HEADERS) | $(OPERATOR_LIST)
	@mkdir -p $(@D)
	clang-tidy --quiet $< -- $(TIDY_FLAGS) $(if $(filter %.cpp,$<),-std=c++17) 2>$@.log || { cat $@.log; false; }
	@touch $@

.PHONY: tidy
tidy: $(TIDY_STAMPS)
endif
