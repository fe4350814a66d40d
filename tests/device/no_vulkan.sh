#!/usr/bin/env bash
# no_vulkan.sh: stands for the tests that need Vulkan, in a build that has none.
echo "skipped: configure found no Vulkan (libvulkan-dev), so no shader is run on lavapipe"
exit 77
