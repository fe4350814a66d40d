bin_PROGRAMS += spvmill
spvmill_CPPFLAGS = $(PROGRAM_CPPFLAGS)
spvmill_LDFLAGS = $(PROGRAM_LINK_FLAGS)
spvmill_LDADD = libbatch.a libspvmill.a $(LINKED_LIBS) -lm
spvmill_SOURCES = \
	%D%/as.c \
	%D%/cache.c \
	%D%/command.c %D%/command.h \
	%D%/dis.c \
	%D%/files.c \
	%D%/help.c \
	%D%/main.c \
	%D%/opt.c \
	%D%/queue.c \
	%D%/reduce.c \
	%D%/report.c \
	%D%/run.c \
	%D%/val.c
