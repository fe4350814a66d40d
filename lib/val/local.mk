libspvmill_a_SOURCES += %D%/val.h %D%/internal.h %D%/phases.h
libspvmill_a_SOURCES += %D%/rules/all.h %D%/rules/structure.h %D%/rules/core.h
libspvmill_a_SOURCES += %D%/rules/interface.h %D%/rules/operations.h

# The framework
libspvmill_a_SOURCES += \
	%D%/call_graph.c %D%/decoration_table.c %D%/report.c %D%/signature.c %D%/type_table.c \
	%D%/val.c

# Structure and the core instructions
libspvmill_a_SOURCES += \
	%D%/framing.c %D%/ids.c %D%/layout.c %D%/operands.c %D%/requirements.c

# Decorations, entry points and interfaces

# Images, atomics, groups, rays and extended instructions
