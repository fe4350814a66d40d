libbatch_a_SOURCES += \
	%D%/clock.h \
	%D%/file.c %D%/file.h \
	%D%/hash.c %D%/hash.h \
	%D%/memory.c %D%/memory.h \
	%D%/path.c %D%/path.h
