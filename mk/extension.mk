# tensor.so, which holds the functions of both extensions.
#
# PGXS's own rules would put objects beside their sources, track no headers, and build LLVM bitcode
# that nothing can use.

ifdef PGXS
PG_OBJECTS = $(patsubst src/pg/%.c,$(PG_BUILD)/%.o,$(wildcard src/pg/*.c src/pg/*/*.c))
# Linking with other flags needs only another place for the libraries.
LIBRARY_BUILD = $(PG_BUILD)
PG_LIBRARY = $(LIBRARY_BUILD)/tensor.so
PG_FLAGS = $(INCLUDES) -isystem $(includedir_server) -DTENSOR_VERSION='"$(EXTVERSION)"' \
	$(filter-out -I$(includedir_server) -I. -I./,$(CPPFLAGS))
COMPILE_FOR_SERVER = $(CC) -std=gnu17 $(filter-out -Wdeclaration-after-statement,$(CFLAGS)) $(CFLAGS_SL) \
	$(PG_FLAGS) $(WARNINGS) $(SANITIZERS) -fno-semantic-interposition -MMD -MP

all: $(PG_LIBRARY)

$(PG_BUILD)/%.o: src/pg/%.c mk/extension.mk tensor.control
	@mkdir -p $(@D)
	$(COMPILE_FOR_SERVER) -c $< -o $@

$(PG_BUILD)/functions/operators.o: $(OPERATOR_LIST)

# Only entry points are exported: the server loads every extension into one namespace.
$(PG_LIBRARY): $(PG_OBJECTS) $(CORE_LIBRARY) src/pg/exports.map
	$(CC) -shared $(SANITIZERS) -o $@ $(PG_OBJECTS) $(CORE_LIBRARY) $(LDFLAGS) $(LDFLAGS_SL) \
		-Wl,--version-script=src/pg/exports.map -Wl,-Bsymbolic $(CORE_LIBS)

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
