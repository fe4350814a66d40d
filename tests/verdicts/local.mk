if HAVE_PEER
EXTRA_PROGRAMS += compare-verdicts
endif
compare_verdicts_SOURCES = %D%/compare.c %D%/memo.c %D%/memo.h
compare_verdicts_CPPFLAGS = $(TEST_CPPFLAGS)
compare_verdicts_LDADD = $(TEST_LIBS) $(PEER_LIBS)
