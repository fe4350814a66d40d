libspvmill_a_SOURCES += \
	%D%/diagnostic.c %D%/diagnostic.h \
	%D%/env.c %D%/env.h \
	%D%/grammar.c %D%/grammar.h \
	%D%/index.c %D%/index.h \
	%D%/signature.h
nodist_libspvmill_a_SOURCES = generated/grammar_tables.c generated/grammar_tables.h

noinst_PROGRAMS += generate-grammar
generate_grammar_SOURCES = %D%/generate_grammar.c
generate_grammar_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
generate_grammar_LDADD = $(JANSSON_LIBS)

# A header is replaced only if it changed, so that most edits of opcodes.tsv rebuild little.
generated/grammar_tables.h generated/grammar_checks.h: generated/grammar_tables.c
	@cmp -s $@.new $@ || cp $@.new $@
generated/grammar_tables.c: generate-grammar$(EXEEXT) $(srcdir)/%D%/opcodes.tsv \
		$(srcdir)/%D%/newer_names.txt $(SPIRV_INCLUDE)/spirv.core.grammar.json
	$(AM_V_GEN)$(MKDIR_P) generated && ./generate-grammar$(EXEEXT) $(SPIRV_INCLUDE) \
		$(srcdir)/%D%/opcodes.tsv $(srcdir)/%D%/newer_names.txt $@ \
		generated/grammar_tables.h.new generated/grammar_checks.h.new

BUILT_SOURCES += generated/grammar_tables.h generated/grammar_checks.h
CLEANFILES += generated/grammar_*
EXTRA_DIST += %D%/opcodes.tsv %D%/newer_names.txt
