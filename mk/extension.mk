# tensor.so and its install script.
#
# PGXS's own rules would put objects beside their sources, track no headers, and build LLVM bitcode
# that nothing can use.

ifdef PGXS
PG_OBJECTS = $(patsubst src/pg/%.c,$(PG_BUILD)/%.o,$(wildcard src/pg/*.c src/pg/*/*.c))
PG_LIBRARY = $(PG_BUILD)/tensor.so
PG_FLAGS = -Isrc -isystem $(includedir_server) -DTENSOR_VERSION='"$(EXTVERSION)"' \
	$(filter-out -I$(includedir_server) -I. -I./,$(CPPFLAGS))

all: $(PG_LIBRARY)

$(PG_BUILD)/%.o: src/pg/%.c mk/extension.mk
	@mkdir -p $(@D)
	$(CC) -std=gnu17 $(filter-out -Wdeclaration-after-statement,$(CFLAGS)) $(CFLAGS_SL) $(PG_FLAGS) \
		$(WARNINGS) $(SANITIZERS) -fno-semantic-interposition -MMD -MP -c $< -o $@

# Only entry points are exported: the server loads every extension into one namespace.
$(PG_LIBRARY): $(PG_OBJECTS) $(CORE_LIBRARY) src/pg/exports.map
	$(CC) -shared $(SANITIZERS) -o $@ $(PG_OBJECTS) $(CORE_LIBRARY) $(LDFLAGS) $(LDFLAGS_SL) \
		-Wl,--version-script=src/pg/exports.map -Wl,-Bsymbolic $(CORE_LIBS)

$(BUILD)/operations.sql: $(CORE_BUILD)/sql/extension/operations.o
	$(CC) $(SANITIZERS) $< -o $(CORE_BUILD)/operations
	$(CORE_BUILD)/operations >$@

$(EXTENSION_SQL): sql/extension/expand.awk $(sort $(wildcard sql/extension/*.sql)) $(BUILD)/operations.sql
	awk -f $^ >$@

.PHONY: install-library uninstall-library
install: install-library
install-library: $(PG_LIBRARY)
	$(MKDIR_P) '$(DESTDIR)$(pkglibdir)'
	$(INSTALL_SHLIB) $< '$(DESTDIR)$(pkglibdir)/'

uninstall: uninstall-library
uninstall-library:
	rm -f '$(DESTDIR)$(pkglibdir)/tensor.so'

-include $(PG_OBJECTS:.o=.d)
endif
