EXTRA_PROGRAMS += measure-loops
measure_loops_SOURCES = %D%/measure.c %D%/loaded.c %D%/loaded.h
measure_loops_CPPFLAGS = $(TEST_CPPFLAGS) $(PEER_CFLAGS)
measure_loops_LDADD = tests/libgenerator.a tests/libinterpreter.a $(TEST_LIBS) $(PEER_LIBS)
