libspvmill_a_SOURCES += \
	%D%/as.c %D%/as.h %D%/as_recent.h %D%/as_tokens.c %D%/as_tokens.h \
	%D%/diagnostic.c %D%/diagnostic.h \
	%D%/dis.c %D%/dis.h %D%/dis_blocks.c %D%/dis_instruction.c %D%/dis_names.c \
	%D%/literal.c %D%/literal.h \
	%D%/lookalike.c %D%/lookalike.h \
	%D%/symbols.c %D%/symbols.h \
	%D%/env.c %D%/env.h \
	%D%/grammar.c %D%/grammar.h \
	%D%/index.c %D%/index.h \
	%D%/signature.h
nodist_libspvmill_a_SOURCES = generated/grammar_tables.c generated/grammar_tables.h

noinst_PROGRAMS += generate-grammar
generate_grammar_SOURCES = %D%/generate/absent.c %D%/generate/generator.h \
	%D%/generate/opcodes.c %D%/generate/tables.c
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

# The tools that the registry lists, as array initialisers, for the disassembler's header.
generated/generators.inc: $(SPIRV_INCLUDE)/../spir-v.xml
	$(AM_V_GEN)$(MKDIR_P) generated && sed -n \
		-e 's/^ *<id value="\([0-9]*\)" *vendor="\([^"]*\)" *tool="\([^"]*\)".*/[\1] = "\2 \3",/p' \
		-e 's/^ *<id value="\([0-9]*\)" *vendor="\([^"]*\)".*/[\1] = "\2",/p' \
		$(SPIRV_INCLUDE)/../spir-v.xml >$@

BUILT_SOURCES += generated/generators.inc
CLEANFILES += generated/generators.inc
