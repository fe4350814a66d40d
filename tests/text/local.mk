check_PROGRAMS += %D%/test_text
TESTS += %D%/test_text
%C%_test_text_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_text_LDADD = $(TEST_LIBS)
%C%_test_text_DEPENDENCIES = tests/libsupport.a libspvmill.a

if HAVE_PEER
check_PROGRAMS += %D%/peer_text
TESTS += %D%/peer_text
%C%_peer_text_CPPFLAGS = $(TEST_CPPFLAGS) $(PEER_CFLAGS)
%C%_peer_text_LDADD = $(TEST_LIBS) $(PEER_LIBS)
%C%_peer_text_DEPENDENCIES = tests/libsupport.a libspvmill.a
endif
