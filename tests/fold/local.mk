check_PROGRAMS += %D%/test-rules
TESTS += %D%/test-rules

%C%_test_rules_SOURCES = \
	%D%/expressions.c %D%/expressions.h \
	%D%/test_rules.c \
	%D%/trial.c %D%/trial.h \
	%D%/webs.c
%C%_test_rules_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_rules_LDADD = tests/libinterpreter.a $(TEST_LIBS)
