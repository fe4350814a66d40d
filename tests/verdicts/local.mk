if HAVE_PEER
check_PROGRAMS += compare-verdicts
TESTS += %D%/sample.sh
endif
EXTRA_DIST += %D%/sample.sh
compare_verdicts_SOURCES = %D%/compare.c
compare_verdicts_CPPFLAGS = $(TEST_CPPFLAGS)
compare_verdicts_LDADD = $(TEST_LIBS) $(PEER_LIBS)
