check_PROGRAMS += %D%/test-analyses %D%/test-dependence %D%/test-fission
TESTS += %D%/test-analyses %D%/test-dependence %D%/test-fission

LOOP_TEST_SOURCES = %D%/sample.c %D%/sample.h %D%/loaded.c %D%/loaded.h

%C%_test_analyses_SOURCES = %D%/test_analyses.c $(LOOP_TEST_SOURCES)
%C%_test_analyses_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_analyses_LDADD = $(TEST_LIBS)

%C%_test_dependence_SOURCES = %D%/test_dependence.c $(LOOP_TEST_SOURCES)
%C%_test_dependence_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_dependence_LDADD = $(TEST_LIBS)

%C%_test_fission_SOURCES = %D%/test_fission.c $(LOOP_TEST_SOURCES)
%C%_test_fission_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_fission_LDADD = $(TEST_LIBS)

EXTRA_PROGRAMS += measure-loops
measure_loops_SOURCES = %D%/measure.c
measure_loops_CPPFLAGS = $(TEST_CPPFLAGS)
measure_loops_LDADD = tests/libgenerator.a tests/libinterpreter.a $(TEST_LIBS)
