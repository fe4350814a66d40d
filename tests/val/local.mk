check_PROGRAMS += %D%/test-rules
TESTS += %D%/test-rules
%C%_test_rules_SOURCES = %D%/test_rules.c %D%/case_module.c %D%/case_module.h
%C%_test_rules_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_rules_LDADD = $(TEST_LIBS) $(PEER_LIBS)
EXTRA_DIST += %D%/README.md %D%/bases $(wildcard $(srcdir)/%D%/*.cases)

check_PROGRAMS += %D%/test-random-flow
TESTS += %D%/test-random-flow
%C%_test_random_flow_SOURCES = %D%/test_random_flow.c
%C%_test_random_flow_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_random_flow_LDADD = $(TEST_LIBS) $(PEER_LIBS)

check_PROGRAMS += %D%/test-call-trees
TESTS += %D%/test-call-trees
%C%_test_call_trees_SOURCES = %D%/test_call_trees.c
%C%_test_call_trees_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_call_trees_LDADD = $(TEST_LIBS)

check_PROGRAMS += %D%/test-reports
TESTS += %D%/test-reports
%C%_test_reports_SOURCES = %D%/test_reports.c %D%/case_module.c
%C%_test_reports_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_reports_LDADD = $(TEST_LIBS)
