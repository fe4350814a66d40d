# Tests that run shaders on lavapipe.
DEVICE_CPPFLAGS = $(TEST_CPPFLAGS) $(VULKAN_CFLAGS)
DEVICE_LIBS = tests/libdevice.a $(TEST_LIBS) $(VULKAN_LIBS)

if HAVE_VULKAN
EXTRA_LIBRARIES += tests/libdevice.a
CLEANFILES += tests/libdevice.a
tests_libdevice_a_CPPFLAGS = $(DEVICE_CPPFLAGS)
tests_libdevice_a_SOURCES = %D%/device.c %D%/device.h %D%/glsl.c %D%/point.h

check_PROGRAMS += %D%/test-instrument
TESTS += %D%/test-instrument
%C%_test_instrument_SOURCES = %D%/test_instrument.c
%C%_test_instrument_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_instrument_LDADD = $(DEVICE_LIBS)

check_PROGRAMS += %D%/test-robust
TESTS += %D%/test-robust
%C%_test_robust_SOURCES = %D%/test_robust.c
%C%_test_robust_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_robust_LDADD = $(DEVICE_LIBS)

check_PROGRAMS += %D%/test-stages
TESTS += %D%/test-stages
%C%_test_stages_SOURCES = %D%/test_stages.c
%C%_test_stages_CPPFLAGS = $(TEST_CPPFLAGS)
%C%_test_stages_LDADD = $(DEVICE_LIBS)

# It takes lavapipe a second or more for each program, so it is built and run on request.
EXTRA_PROGRAMS += check-instrumentation
check_instrumentation_SOURCES = %D%/check_instrumentation.c tests/random/driver.c tests/random/trial.c
check_instrumentation_CPPFLAGS = $(TEST_CPPFLAGS)
check_instrumentation_LDADD = tests/libgenerator.a tests/libinterpreter.a $(DEVICE_LIBS)
else
TESTS += %D%/no_vulkan.sh
endif
EXTRA_DIST += %D%/no_vulkan.sh
