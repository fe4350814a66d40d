if HAVE_PEER
check_PROGRAMS += %D%/peer_text
TESTS += %D%/peer_text
%C%_peer_text_CPPFLAGS = $(TEST_CPPFLAGS) $(PEER_CFLAGS)
%C%_peer_text_LDADD = $(TEST_LIBS) $(PEER_LIBS)
%C%_peer_text_DEPENDENCIES = tests/libsupport.a libspvmill.a
endif
