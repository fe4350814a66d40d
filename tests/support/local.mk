# Not a check_ library, so that the tools which are built on request can link it too.
EXTRA_LIBRARIES += tests/libsupport.a
CLEANFILES += tests/libsupport.a
tests_libsupport_a_CPPFLAGS = $(TEST_CPPFLAGS) $(PEER_CFLAGS)
tests_libsupport_a_SOURCES = \
	%D%/assemble.c \
	%D%/corpus.c %D%/corpus.h \
	%D%/files.c %D%/files.h \
	%D%/flag_table.c %D%/flag_table.h \
	%D%/flow_graph.c %D%/flow_graph.h \
	%D%/isolate.c %D%/isolate.h \
	%D%/modules.c %D%/modules.h \
	%D%/mutate.c %D%/mutate.h \
	%D%/mutate_code.c %D%/mutate_flow.c %D%/mutate_values.c %D%/mutation.h \
	%D%/peer_val.c %D%/peer_val.h \
	%D%/tally.c %D%/tally.h \
	%D%/random.h
if HAVE_PEER
tests_libsupport_a_SOURCES += %D%/memo.c %D%/memo.h %D%/peer.c %D%/peer.h
endif
