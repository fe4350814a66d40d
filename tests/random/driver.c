/* driver.c: one workgroup, or one fragment, on Vulkan 1.3. */
#include "random/driver.h"

#include <vulkan/vulkan.h>

#include "support/modules.h"

#define MUST(call)                                       \
    do {                                                 \
        VkResult result = call;                          \
        if (result < VK_SUCCESS)                         \
            die("%s fails with %d", #call, (int)result); \
    } while (0)

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

static const VkFormat pixel_format = VK_FORMAT_R32G32B32A32_UINT;
static const VkRect2D one_pixel = {.extent = {1, 1}};

/* One point in the middle of the viewport. */
static const char vertex_text[] = "OpCapability Shader\n"
                                  "OpMemoryModel Logical GLSL450\n"
                                  "OpEntryPoint Vertex %main \"main\" %position %size\n"
                                  "OpDecorate %position BuiltIn Position\n"
                                  "OpDecorate %size BuiltIn PointSize\n"
                                  "%void = OpTypeVoid\n"
                                  "%type = OpTypeFunction %void\n"
                                  "%float = OpTypeFloat 32\n"
                                  "%vec4 = OpTypeVector %float 4\n"
                                  "%float_out = OpTypePointer Output %float\n"
                                  "%vec4_out = OpTypePointer Output %vec4\n"
                                  "%zero = OpConstant %float 0\n"
                                  "%one = OpConstant %float 1\n"
                                  "%middle = OpConstantComposite %vec4 %zero %zero %zero %one\n"
                                  "%position = OpVariable %vec4_out Output\n"
                                  "%size = OpVariable %float_out Output\n"
                                  "%main = OpFunction %void None %type\n"
                                  "%entry = OpLabel\n"
                                  "OpStore %position %middle\n"
                                  "OpStore %size %one\n"
                                  "OpReturn\n"
                                  "OpFunctionEnd\n";

/* The device's one allocation. The pixel is a linear image. */
struct memory {
    uint32_t buffers[BUFFER_COUNT][BUFFER_WORDS];
    uint32_t unused[BUFFER_WORDS], pixel[64 * BUFFER_WORDS];
};

struct driver {
    VkDevice device;
    VkQueue queue;
    VkCommandBuffer commands;
    struct memory *memory;
    VkImageView view;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkShaderModule vertex_shader;
};

static VkPhysicalDevice find_cpu_device(void)
{
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    VkInstance instance;
    VkPhysicalDevice devices[16];
    uint32_t count = COUNT_OF(devices);

    MUST(vkCreateInstance(&info, NULL, &instance));
    MUST(vkEnumeratePhysicalDevices(instance, &count, devices));
    for (uint32_t n = 0; n < count; n++) {
        VkPhysicalDeviceProperties properties;

        vkGetPhysicalDeviceProperties(devices[n], &properties);
        if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
            return devices[n];
    }
    die("Vulkan has no CPU device: install lavapipe, and name it in VK_ICD_FILENAMES");
}

/* With every feature that it has. lavapipe has one queue family and one type of memory. */
static void create_device(struct driver *d)
{
    VkPhysicalDevice physical = find_cpu_device();
    VkPhysicalDeviceVulkan13Features newest = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)};
    VkPhysicalDeviceVulkan11Features newer = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES),
                                              .pNext = &newest};
    VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &newer};
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), .pNext = &features,
                               .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO),
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo commands = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                            .commandBufferCount = 1};

    vkGetPhysicalDeviceFeatures2(physical, &features);
    MUST(vkCreateDevice(physical, &info, NULL, &d->device));
    vkGetDeviceQueue(d->device, 0, 0, &d->queue);
    MUST(vkCreateCommandPool(d->device, &pool, NULL, &commands.commandPool));
    MUST(vkAllocateCommandBuffers(d->device, &commands, &d->commands));
}

static void create_pixel(struct driver *d, VkDeviceMemory memory)
{
    VkImageCreateInfo image = {TYPE(IMAGE_CREATE_INFO),
                               .imageType = VK_IMAGE_TYPE_2D,
                               .format = pixel_format,
                               .extent = {1, 1, 1},
                               .mipLevels = 1,
                               .arrayLayers = 1,
                               .samples = VK_SAMPLE_COUNT_1_BIT,
                               .tiling = VK_IMAGE_TILING_LINEAR,
                               .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                               .initialLayout = VK_IMAGE_LAYOUT_PREINITIALIZED};
    VkImageViewCreateInfo view = {TYPE(IMAGE_VIEW_CREATE_INFO), .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                  .format = pixel_format,
                                  .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VkMemoryRequirements needs;

    MUST(vkCreateImage(d->device, &image, NULL, &view.image));
    vkGetImageMemoryRequirements(d->device, view.image, &needs);
    if (needs.size > sizeof d->memory->pixel || offsetof(struct memory, pixel) % needs.alignment)
        die("the device wants more room for an image of one pixel");
    MUST(vkBindImageMemory(d->device, view.image, memory, offsetof(struct memory, pixel)));
    MUST(vkCreateImageView(d->device, &view, NULL, &d->view));
}

static VkBuffer create_memory(struct driver *d)
{
    VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO),
                                       .allocationSize = sizeof *d->memory};
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = sizeof d->memory->buffers,
                               .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                                        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    VkDeviceMemory memory;
    VkBuffer buffer;

    MUST(vkAllocateMemory(d->device, &allocation, NULL, &memory));
    MUST(vkMapMemory(d->device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&d->memory));
    MUST(vkCreateBuffer(d->device, &info, NULL, &buffer));
    MUST(vkBindBufferMemory(d->device, buffer, memory, 0));
    create_pixel(d, memory);
    return buffer;
}

static VkDescriptorType descriptor_type(uint32_t binding)
{
    return binding == 0 ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
}

static void create_descriptors(struct driver *d, VkBuffer buffer)
{
    VkDescriptorSetLayoutBinding bindings[BINDING_COUNT];
    VkDescriptorPoolSize sizes[] = {{descriptor_type(0), 1}, {descriptor_type(1), BINDING_COUNT}};
    VkDescriptorSetLayout set_layout;
    VkDescriptorSetLayoutCreateInfo set_info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                .bindingCount = BINDING_COUNT,
                                                .pBindings = bindings};
    VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1,
                                       .poolSizeCount = COUNT_OF(sizes), .pPoolSizes = sizes};
    VkDescriptorSetAllocateInfo set = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = 1,
                                       .pSetLayouts = &set_layout};
    VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1,
                                         .pSetLayouts = &set_layout};

    for (uint32_t n = 0; n < BINDING_COUNT; n++)
        bindings[n] =
            (VkDescriptorSetLayoutBinding){n, descriptor_type(n), 1, VK_SHADER_STAGE_ALL, NULL};
    MUST(vkCreateDescriptorSetLayout(d->device, &set_info, NULL, &set_layout));
    MUST(vkCreateDescriptorPool(d->device, &pool, NULL, &set.descriptorPool));
    MUST(vkAllocateDescriptorSets(d->device, &set, &d->set));
    MUST(vkCreatePipelineLayout(d->device, &layout, NULL, &d->layout));
    for (uint32_t n = 0; n < BINDING_COUNT; n++) {
        VkDeviceSize size = sizeof d->memory->buffers[0];
        VkDescriptorBufferInfo range = {buffer, buffer_of_binding(n) * size, size};
        VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET),
                                      .dstSet = d->set,
                                      .dstBinding = n,
                                      .descriptorCount = 1,
                                      .descriptorType = descriptor_type(n),
                                      .pBufferInfo = &range};

        vkUpdateDescriptorSets(d->device, 1, &write, 0, NULL);
    }
}

static VkShaderModule create_shader(struct driver *d, spvmill_module module)
{
    VkShaderModuleCreateInfo info = {TYPE(SHADER_MODULE_CREATE_INFO),
                                     .codeSize = module.word_count * sizeof *module.words,
                                     .pCode = module.words};
    VkShaderModule shader;

    MUST(vkCreateShaderModule(d->device, &info, NULL, &shader));
    return shader;
}

struct driver *driver_open(struct arena *arena)
{
    struct driver *d = ARENA_ZERO(arena, struct driver, 1);

    create_device(d);
    create_descriptors(d, create_memory(d));
    d->vertex_shader =
        create_shader(d, must_assemble(arena, "--target-env=vulkan1.0", vertex_text));
    return d;
}

static VkPipeline record_dispatch(struct driver *d, VkPipelineShaderStageCreateInfo stage)
{
    VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .stage = stage,
                                        .layout = d->layout};
    VkPipeline pipeline;

    MUST(vkCreateComputePipelines(d->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkCmdBindPipeline(d->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdBindDescriptorSets(d->commands, VK_PIPELINE_BIND_POINT_COMPUTE, d->layout, 0, 1, &d->set,
                            0, NULL);
    vkCmdDispatch(d->commands, 1, 1, 1);
    return pipeline;
}

static VkPipeline create_graphics_pipeline(struct driver *d, VkPipelineShaderStageCreateInfo stage)
{
    VkPipelineShaderStageCreateInfo stages[] = {
        {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_VERTEX_BIT,
         .module = d->vertex_shader, .pName = "main"},
        stage,
    };
    VkPipelineRenderingCreateInfo rendering = {TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                               .colorAttachmentCount = 1,
                                               .pColorAttachmentFormats = &pixel_format};
    VkPipelineVertexInputStateCreateInfo input = {TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)};
    VkPipelineInputAssemblyStateCreateInfo points = {
        TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
        .topology = VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
    VkPipelineViewportStateCreateInfo viewport = {
        TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1,
        .pViewports = &(VkViewport){0, 0, 1, 1, 0, 1}, .scissorCount = 1, .pScissors = &one_pixel};
    VkPipelineRasterizationStateCreateInfo raster = {TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
                                                     .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineColorBlendAttachmentState all_channels = {.colorWriteMask = 0xF};
    VkPipelineColorBlendStateCreateInfo blend = {TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                 .attachmentCount = 1,
                                                 .pAttachments = &all_channels};
    VkGraphicsPipelineCreateInfo info = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                         .pNext = &rendering,
                                         .stageCount = COUNT_OF(stages),
                                         .pStages = stages,
                                         .pVertexInputState = &input,
                                         .pInputAssemblyState = &points,
                                         .pViewportState = &viewport,
                                         .pRasterizationState = &raster,
                                         .pMultisampleState = &samples,
                                         .pColorBlendState = &blend,
                                         .layout = d->layout};
    VkPipeline pipeline;

    MUST(vkCreateGraphicsPipelines(d->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

/* lavapipe has only one layout of images, so there is no transition. */
static VkPipeline record_draw(struct driver *d, VkPipelineShaderStageCreateInfo stage)
{
    VkPipeline pipeline = create_graphics_pipeline(d, stage);
    VkRenderingAttachmentInfo attachment = {TYPE(RENDERING_ATTACHMENT_INFO), .imageView = d->view,
                                            .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkRenderingInfo rendering = {TYPE(RENDERING_INFO), .renderArea = one_pixel, .layerCount = 1,
                                 .colorAttachmentCount = 1, .pColorAttachments = &attachment};

    vkCmdBeginRendering(d->commands, &rendering);
    vkCmdBindPipeline(d->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline);
    vkCmdBindDescriptorSets(d->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, d->layout, 0, 1, &d->set,
                            0, NULL);
    vkCmdDraw(d->commands, 1, 1, 0, 0);
    vkCmdEndRendering(d->commands);
    return pipeline;
}

void driver_run(struct driver *d, spvmill_module module, bool is_fragment,
                struct shader_state *state)
{
    VkSpecializationMapEntry entries[SPECIALIZATION_COUNT];
    VkSpecializationInfo specialization = {SPECIALIZATION_COUNT, entries,
                                           sizeof state->specializations, state->specializations};
    VkPipelineShaderStageCreateInfo stage = {
        TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
        .stage = is_fragment ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_COMPUTE_BIT,
        .module = create_shader(d, module), .pName = "main",
        .pSpecializationInfo = state->specialized ? &specialization : NULL};
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                           .pCommandBuffers = &d->commands};

    for (uint32_t n = 0; n < SPECIALIZATION_COUNT; n++)
        entries[n] = (VkSpecializationMapEntry){n, n * 4, 4};
    memcpy(d->memory->buffers, state->buffers, sizeof state->buffers);
    memcpy(d->memory->pixel, state->output, sizeof state->output);

    MUST(vkBeginCommandBuffer(d->commands,
                              &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    VkPipeline pipeline = is_fragment ? record_draw(d, stage) : record_dispatch(d, stage);
    MUST(vkEndCommandBuffer(d->commands));
    MUST(vkQueueSubmit(d->queue, 1, &submit, VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(d->queue));
    vkDestroyPipeline(d->device, pipeline, NULL);
    vkDestroyShaderModule(d->device, stage.module, NULL);

    state->discarded =
        is_fragment && !memcmp(state->output, d->memory->pixel, sizeof state->output);
    memcpy(state->buffers, d->memory->buffers, sizeof state->buffers);
    memcpy(state->output, d->memory->pixel, sizeof state->output);
}
