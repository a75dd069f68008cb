# The extension tensor_onnx. It is built if ONNX Runtime's header is found, unless WITH_ONNX says
# otherwise. ONNXRUNTIME=DIR names a directory with include/ and lib/; the library is then looked
# for there first.

ifdef PGXS
ONNX_HEADER := $(firstword $(wildcard $(foreach prefix,$(or $(ONNXRUNTIME),/usr/local /usr), \
	$(patsubst %,$(prefix)/include/%onnxruntime_c_api.h,./ onnxruntime/ onnxruntime/core/session/))))
WITH_ONNX ?= $(if $(ONNX_HEADER)$(ONNXRUNTIME),1,0)

ONNX_BUILD := $(PG_BUILD)/onnx-$(shell echo '$(ONNX_HEADER)' | cksum | cut -d' ' -f1)
ONNX_SOURCES = $(wildcard onnx/*.c onnx/*/*.c)
ONNX_OBJECTS = $(ONNX_SOURCES:onnx/%.c=$(ONNX_BUILD)/%.o)
ONNX_INCLUDES = -I. -isystem $(dir $(ONNX_HEADER))
ONNX_LOCAL_LIBRARY = $(LIBRARY_BUILD)/$(notdir $(ONNX_BUILD))/tensor_onnx.so
ONNX_LIBRARY = $(ONNX_LOCAL_LIBRARY)
ONNX_SCRIPTS = $(BUILD)/tensor_onnx--$(EXTVERSION).sql $(filter $(BUILD)/tensor_onnx--%,$(UPGRADE_SCRIPTS))

$(ONNX_BUILD)/%.o: onnx/%.c mk/onnx.mk tensor.control
	$(if $(ONNX_HEADER),,$(error onnxruntime_c_api.h was not found; run scripts/fetch-onnxruntime))
	@mkdir -p $(@D)
	$(COMPILE_FOR_SERVER) $(ONNX_INCLUDES) -c $< -o $@

# A package must not name a directory of the machine that built it.
$(ONNX_LOCAL_LIBRARY): ONNX_RPATH = $(if $(ONNXRUNTIME),-Wl$(comma)-rpath$(comma)$(abspath $(ONNXRUNTIME))/lib)
$(ONNX_LIBRARY): $(ONNX_OBJECTS) $(CORE_LIBRARY) src/pg/exports.map
	@mkdir -p $(@D)
	$(CC) -shared $(SANITIZERS) -o $@ $(ONNX_OBJECTS) $(CORE_LIBRARY) $(ONNX_RPATH) $(LDFLAGS) $(LDFLAGS_SL) \
		-Wl,--version-script=src/pg/exports.map -Wl,-Bsymbolic -lutf8proc -lm -ldl -lpthread

.PHONY: install-onnx uninstall-onnx
install-onnx: $(ONNX_LIBRARY) tensor_onnx.control $(ONNX_SCRIPTS)
	$(MKDIR_P) '$(DESTDIR)$(pkglibdir)' '$(DESTDIR)$(datadir)/extension'
	$(INSTALL_SHLIB) $< '$(DESTDIR)$(pkglibdir)/'
	$(INSTALL_DATA) $(filter-out $<,$^) '$(DESTDIR)$(datadir)/extension/'

uninstall: uninstall-onnx
uninstall-onnx:
	rm -f '$(DESTDIR)$(pkglibdir)/tensor_onnx.so' '$(DESTDIR)$(datadir)/extension/tensor_onnx'[.-]*

ifeq ($(WITH_ONNX),1)
all: $(ONNX_LIBRARY) $(ONNX_SCRIPTS)
install: install-onnx
endif

-include $(ONNX_OBJECTS:.o=.d)

TIDY_SKIPPED += $(if $(ONNX_HEADER),,$(ONNX_SOURCES) $(wildcard test/models/*.c))
$(BUILD)/tidy/onnx/% $(BUILD)/tidy/test/models/%: TIDY_FLAGS += $(ONNX_INCLUDES)
$(BUILD)/tidy/test/fuzz/%: TIDY_FLAGS += -I.
endif
