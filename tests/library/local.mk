check_PROGRAMS += %D%/test-optimize
TESTS += %D%/test-optimize

%C%_test_optimize_SOURCES = %D%/test_optimize.c
%C%_test_optimize_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_optimize_LDADD = $(TEST_LIBS)

check_PROGRAMS += %D%/test-next-stage
TESTS += %D%/test-next-stage
%C%_test_next_stage_SOURCES = %D%/test_next_stage.c
%C%_test_next_stage_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_next_stage_LDADD = $(TEST_LIBS)
