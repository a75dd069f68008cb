# The extension tensor_pgvector. Its functions are in tensor.so, and it is built and installed
# whether or not pgvector is there.

ifdef PGXS
PGVECTOR_SQL = $(BUILD)/tensor_pgvector--$(EXTVERSION).sql

# PGXS reads these when it runs its recipes, so it is not too late to add to them.
EXTENSION += tensor_pgvector
DATA_built += $(PGVECTOR_SQL)

all: $(PGVECTOR_SQL)

$(PGVECTOR_SQL): sql/pgvector/casts.sql
	@mkdir -p $(@D)
	cp $< $@
endif
