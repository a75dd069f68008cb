# The install script of each extension, and an upgrade script from each earlier release.

ifdef PGXS
EXPAND = src/install/expand.awk
UPGRADE = src/install/upgrade.awk

$(BUILD)/operations.sql: $(CORE_BUILD)/src/install/operations.o
	$(CC) $(SANITIZERS) $< -o $(CORE_BUILD)/operations
	$(CORE_BUILD)/operations >$@

# The directory is a prerequisite, so that removing one of its files is noticed.
define SCRIPT_RULES
$(BUILD)/$(1)--$(EXTVERSION).sql: $(EXPAND) src/install/$(1) $(sort $(wildcard src/install/$(1)/*.sql)) $(2)
	@mkdir -p $$(@D)
	awk -f $(EXPAND) $$(filter %.sql,$$^) >$$@

$(BUILD)/$(1)--%--$(EXTVERSION).sql: $(UPGRADE) $(RELEASES)/$(1)--%.sql $(BUILD)/$(1)--$(EXTVERSION).sql \
		$(wildcard src/install/$(1)/upgrade src/install/$(1)/upgrade/*.sql)
	awk -f $$(wordlist 1,3,$$^) $$(wildcard src/install/$(1)/upgrade/$$*.sql) >$$@
endef
$(eval $(call SCRIPT_RULES,tensor,$(BUILD)/operations.sql))
$(eval $(call SCRIPT_RULES,tensor_pgvector))
$(eval $(call SCRIPT_RULES,tensor_onnx))
endif
