check_PROGRAMS += %D%/test-pages
TESTS += %D%/test-pages
%C%_test_pages_SOURCES = %D%/test_pages.c
%C%_test_pages_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_pages_LDADD = $(TEST_LIBS)

TESTS += %D%/manual.sh
EXTRA_DIST += %D%/manual.sh %D%/commands.awk

update-pages: $(BUILT_SOURCES)
	$(MAKE) $(AM_MAKEFLAGS) %D%/test-pages$(EXEEXT)
	$(TEST_VARIABLES) %D%/test-pages$(EXEEXT) -w
.PHONY: update-pages
