libspvmill_a_SOURCES += \
	%D%/diagnostic.c %D%/diagnostic.h \
	%D%/env.c %D%/env.h \
	%D%/grammar.c %D%/grammar.h \
	%D%/index.c %D%/index.h
nodist_libspvmill_a_SOURCES = generated/grammar_tables.c generated/grammar_tables.h

noinst_PROGRAMS += generate-grammar
generate_grammar_SOURCES = %D%/generate_grammar.c
generate_grammar_CFLAGS = $(AM_CFLAGS) $(JANSSON_CFLAGS)
generate_grammar_LDADD = $(JANSSON_LIBS)

generated/grammar_tables.c: generated/grammar_tables.h
generated/grammar_tables.h: generate-grammar$(EXEEXT) $(srcdir)/%D%/opcodes.tsv \
		$(SPIRV_INCLUDE)/spirv.core.grammar.json
	$(AM_V_GEN)$(MKDIR_P) generated && ./generate-grammar$(EXEEXT) $(SPIRV_INCLUDE) \
		$(srcdir)/%D%/opcodes.tsv generated/grammar_tables.c $@

BUILT_SOURCES += generated/grammar_tables.h
CLEANFILES += generated/grammar_tables.c generated/grammar_tables.h
EXTRA_DIST += %D%/opcodes.tsv
