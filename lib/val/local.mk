libspvmill_a_SOURCES += %D%/val.h %D%/internal.h %D%/phases.h %D%/cfg.h
libspvmill_a_SOURCES += %D%/rules/all.h %D%/rules/structure.h %D%/rules/shapes.h %D%/rules/core.h
libspvmill_a_SOURCES += %D%/rules/interface.h %D%/rules/operations.h

# The framework
libspvmill_a_SOURCES += \
	%D%/call_graph.c %D%/decoration_table.c %D%/entry_globals.c %D%/report.c \
	%D%/signature.c %D%/type_table.c %D%/val.c

# Structure and the core instructions
libspvmill_a_SOURCES += \
	%D%/access_chains.c %D%/arithmetic.c %D%/cfg.c %D%/composites.c %D%/constants.c \
	%D%/constructs.c %D%/debug.c %D%/framing.c %D%/functions.c %D%/ids.c %D%/layout.c \
	%D%/memory.c %D%/operands.c %D%/pointers.c %D%/requirements.c %D%/types.c %D%/variables.c

# Decorations, entry points and interfaces
libspvmill_a_SOURCES += \
	%D%/annotations.c %D%/annotations.h %D%/block_layout.c %D%/built_ins.c %D%/built_ins.def %D%/decorations.c \
	%D%/entry_points.c %D%/environment.c %D%/interface.c %D%/interface.h %D%/locations.c \
	%D%/modes.c %D%/resources.c

# Images, atomics, groups, rays and extended instructions
libspvmill_a_SOURCES += \
	%D%/atomics.c %D%/cooperative_matrices.c %D%/cooperative_vectors.c %D%/debug_info.c \
	%D%/debug_positions.c %D%/descriptor_heap.c \
	%D%/dot_products.c %D%/expect.c %D%/extended.c %D%/graphs.c %D%/groups.c \
	%D%/image_operands.c %D%/image_processing.c %D%/image_types.c %D%/images.c \
	%D%/operations.h %D%/rays.c %D%/reflection.c %D%/scopes.c %D%/stages.c %D%/tensors.c
