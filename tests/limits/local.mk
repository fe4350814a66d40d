EXTRA_DIST += %D%/growth %D%/kills %D%/threads.sh

# The program under ThreadSanitizer. The library has no threads or globals, so it is used as it is.
THREADED_OBJECTS = \
	$(patsubst %.c,threads/%.o,$(filter %.c,$(libbatch_a_SOURCES) $(spvmill_SOURCES)))
CLEANFILES += $(THREADED_OBJECTS) threads/spvmill

threads/%.o: %.c spvmill$(EXEEXT)
	@$(MKDIR_P) $(@D)
	$(AM_V_CC)$(CC) $(DEFS) $(PROGRAM_CPPFLAGS) $(CPPFLAGS) -std=c11 -g1 -fsanitize=thread -c $< -o $@

threads/spvmill: $(THREADED_OBJECTS)
	$(AM_V_CCLD)$(CC) -fsanitize=thread $(PROGRAM_LINK_FLAGS) $(LDFLAGS) -o $@ $^ \
		$(filter-out libbatch.a,$(PROGRAM_LIBS)) $(LIBS)

# ThreadSanitizer cannot start where the kernel scatters addresses very widely.
check-threads: threads/spvmill
	$(TEST_VARIABLES) SPVMILL='$(abs_builddir)/threads/spvmill' \
		$$(setarch -R true 2>/dev/null && echo setarch -R) bash $(srcdir)/%D%/threads.sh

.PHONY: check-threads
