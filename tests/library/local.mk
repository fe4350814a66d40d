check_PROGRAMS += %D%/test-optimize
TESTS += %D%/test-optimize

%C%_test_optimize_SOURCES = %D%/test_optimize.c
%C%_test_optimize_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_optimize_LDADD = $(TEST_LIBS)
