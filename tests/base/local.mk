check_PROGRAMS += %D%/test-base %D%/test-index
TESTS += %D%/test-base %D%/test-index

%C%_test_base_SOURCES = %D%/test_base.c
%C%_test_base_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_base_LDADD = $(TEST_LIBS)

%C%_test_index_SOURCES = %D%/test_index.c
%C%_test_index_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_index_LDADD = $(TEST_LIBS)

check_PROGRAMS += %D%/test-api
TESTS += %D%/test-api
%C%_test_api_SOURCES = %D%/test_api.c
%C%_test_api_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_api_LDADD = $(TEST_LIBS)
