libbatch_a_SOURCES += \
	%D%/file.c %D%/file.h \
	%D%/memory.c %D%/memory.h \
	%D%/path.c %D%/path.h
