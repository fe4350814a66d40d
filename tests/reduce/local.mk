check_PROGRAMS += %D%/has-opcodes
%C%_has_opcodes_SOURCES = %D%/has_opcodes.c

EXTRA_PROGRAMS += measure-reducer
measure_reducer_SOURCES = %D%/measure.c
measure_reducer_CPPFLAGS = $(TEST_CPPFLAGS)
measure_reducer_LDADD = $(TEST_LIBS) $(PEER_LIBS)
EXTRA_DIST += %D%/compare-with-peer

check_PROGRAMS += %D%/test-reduce
TESTS += %D%/test-reduce
%C%_test_reduce_SOURCES = %D%/test_reduce.c
%C%_test_reduce_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_reduce_LDADD = $(TEST_LIBS)
