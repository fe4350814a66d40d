/* device.c: dispatches and draws on Vulkan 1.3. */
#include "device/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define MUST(call)                                       \
    do {                                                 \
        VkResult result = call;                          \
        if (result < VK_SUCCESS)                         \
            die("%s fails with %d", #call, (int)result); \
    } while (0)

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

enum { TEXEL_BYTES = 16, GRAPHICS_STAGE_COUNT = 5 };

static const VkFormat float_texel = VK_FORMAT_R32G32B32A32_SFLOAT;
static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

static const VkDescriptorType descriptor_types[DESCRIPTOR_KIND_COUNT] = {
    [DESCRIPTOR_UNIFORM_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    [DESCRIPTOR_STORAGE_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    [DESCRIPTOR_UNIFORM_TEXELS] = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    [DESCRIPTOR_STORAGE_TEXELS] = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
    [DESCRIPTOR_SAMPLED_IMAGE] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
};

struct device {
    struct arena arena;
    VkDevice device;
    VkQueue queue;
    VkCommandBuffer commands;
    VkSampler sampler;
    VEC(VkBuffer) buffers;
};

struct image {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkBufferImageCopy region;
};

/* What lasts for one dispatch or draw. */
struct run {
    struct device *d;
    struct arena arena;
    const struct device_inputs *inputs;
    VkSpecializationInfo specialization;
    VkDescriptorPool pool;
    VkDescriptorSetLayout set_layouts[DEVICE_SET_COUNT];
    VkDescriptorSet sets[DEVICE_SET_COUNT];
    VkPipelineLayout layout;
    VkPipelineShaderStageCreateInfo stages[GRAPHICS_STAGE_COUNT];
    uint32_t stage_count;
    VkPipeline pipeline;
    VEC(struct image) images;
    VEC(VkBufferView) views;
};

/* The driver is never unloaded, and what it holds at the end is no leak of ours. */
const char *__asan_default_options(void); /* NOLINT(bugprone-reserved-identifier) */
const char *__asan_default_options(void)  /* NOLINT(bugprone-reserved-identifier) */
{
    return "detect_leaks=0";
}

static VkPhysicalDevice find_cpu_device(void)
{
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    VkInstance instance;
    VkPhysicalDevice devices[16];
    uint32_t count = COUNT_OF(devices);

    if (vkCreateInstance(&info, NULL, &instance) < VK_SUCCESS ||
        vkEnumeratePhysicalDevices(instance, &count, devices) < VK_SUCCESS)
        count = 0;
    for (uint32_t n = 0; n < count; n++) {
        VkPhysicalDeviceProperties properties;

        vkGetPhysicalDeviceProperties(devices[n], &properties);
        if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU &&
            properties.apiVersion >= VK_API_VERSION_1_3)
            return devices[n];
    }
    puts("skipped: Vulkan 1.3 has no CPU device; install lavapipe (mesa-vulkan-drivers), or name "
         "it in VK_ICD_FILENAMES");
    exit(EXIT_SKIPPED);
}

/* lavapipe has one queue family and one type of memory. */
struct device *device_open(void)
{
    VkPhysicalDevice physical = find_cpu_device();
    VkPhysicalDeviceVulkan13Features of_1_3 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)};
    VkPhysicalDeviceVulkan12Features of_1_2 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                               .pNext = &of_1_3};
    VkPhysicalDeviceVulkan11Features of_1_1 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES),
                                               .pNext = &of_1_2};
    VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &of_1_1};
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), .pNext = &features,
                               .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO),
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo commands = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO),
                                            .commandBufferCount = 1};
    struct arena arena = {0};
    struct device *d = ARENA_ZERO(&arena, struct device, 1);

    d->arena = arena;
    vkGetPhysicalDeviceFeatures2(physical, &features);
    features.features.robustBufferAccess = of_1_3.robustImageAccess = VK_FALSE;
    MUST(vkCreateDevice(physical, &info, NULL, &d->device));
    vkGetDeviceQueue(d->device, 0, 0, &d->queue);
    MUST(vkCreateCommandPool(d->device, &pool, NULL, &commands.commandPool));
    MUST(vkAllocateCommandBuffers(d->device, &commands, &d->commands));
    MUST(vkCreateSampler(d->device, &(VkSamplerCreateInfo){TYPE(SAMPLER_CREATE_INFO)}, NULL,
                         &d->sampler));
    return d;
}

static VkDeviceMemory allocate(const struct device *d, VkMemoryRequirements needs)
{
    VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = &flags,
                                 .allocationSize = needs.size};
    VkDeviceMemory memory;

    MUST(vkAllocateMemory(d->device, &info, NULL, &memory));
    return memory;
}

struct device_buffer device_new_buffer(struct device *d, const void *bytes, size_t byte_size)
{
    VkBufferCreateInfo info = {
        TYPE(BUFFER_CREATE_INFO), .size = byte_size,
        .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                 VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkBufferDeviceAddressInfo address = {TYPE(BUFFER_DEVICE_ADDRESS_INFO)};
    VkMemoryRequirements needs;
    void *mapped;

    MUST(vkCreateBuffer(d->device, &info, NULL, &address.buffer));
    vkGetBufferMemoryRequirements(d->device, address.buffer, &needs);

    VkDeviceMemory memory = allocate(d, needs);
    MUST(vkBindBufferMemory(d->device, address.buffer, memory, 0));
    MUST(vkMapMemory(d->device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    if (bytes)
        memcpy(mapped, bytes, byte_size);
    else
        memset(mapped, 0, byte_size);
    VEC_PUSH(&d->arena, &d->buffers, address.buffer);
    return (struct device_buffer){mapped, byte_size, vkGetBufferDeviceAddress(d->device, &address),
                                  d->buffers.count - 1};
}

/* All that follows, on the host too, waits for all that went before. */
static void record_barrier(const struct device *d)
{
    VkMemoryBarrier barrier = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask =
                                   VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};

    vkCmdPipelineBarrier(d->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &barrier, 0, NULL, 0, NULL);
}

/* An image in the general layout that holds the texels of a buffer. */
static struct image record_image(struct run *r, struct device_buffer texels, VkFormat format,
                                 VkExtent3D extent)
{
    const struct device *d = r->d;
    VkImageCreateInfo info = {
        TYPE(IMAGE_CREATE_INFO),
        .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = extent,
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .usage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_SAMPLED_BIT |
                 VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    struct image image = {.region = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                     .imageExtent = extent}};
    VkMemoryRequirements needs;

    if (texels.byte_size < (size_t)extent.width * extent.height * TEXEL_BYTES)
        die("a buffer of %zu bytes is too small for its image", texels.byte_size);
    MUST(vkCreateImage(d->device, &info, NULL, &image.image));
    vkGetImageMemoryRequirements(d->device, image.image, &needs);
    image.memory = allocate(d, needs);
    MUST(vkBindImageMemory(d->device, image.image, image.memory, 0));

    VkImageViewCreateInfo view = {TYPE(IMAGE_VIEW_CREATE_INFO), .image = image.image,
                                  .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = format,
                                  .subresourceRange = whole_image};
    VkImageMemoryBarrier transition = {TYPE(IMAGE_MEMORY_BARRIER),
                                       .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                       .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = image.image,
                                       .subresourceRange = whole_image};
    MUST(vkCreateImageView(d->device, &view, NULL, &image.view));
    vkCmdPipelineBarrier(d->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                         VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1, &transition);
    vkCmdCopyBufferToImage(d->commands, d->buffers.at[texels.number], image.image,
                           VK_IMAGE_LAYOUT_GENERAL, 1, &image.region);
    record_barrier(d);
    VEC_PUSH(&r->arena, &r->images, image);
    return image;
}

static void write_descriptor(struct run *r, const struct device_binding *binding, uint32_t element)
{
    const struct device *d = r->d;
    struct device_buffer buffer = binding->buffers[element];
    VkDescriptorBufferInfo range = {d->buffers.at[buffer.number], 0, buffer.byte_size};
    VkDescriptorImageInfo image = {d->sampler, .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkBufferView view = VK_NULL_HANDLE;
    VkWriteDescriptorSet write = {
        TYPE(WRITE_DESCRIPTOR_SET),     .dstSet = r->sets[binding->set],
        .dstBinding = binding->binding, .dstArrayElement = element,
        .descriptorCount = 1,           .descriptorType = descriptor_types[binding->kind],
        .pImageInfo = &image,           .pBufferInfo = &range,
        .pTexelBufferView = &view};

    if (binding->kind == DESCRIPTOR_SAMPLED_IMAGE) {
        VkExtent3D row = {(uint32_t)(buffer.byte_size / TEXEL_BYTES), 1, 1};

        image.imageView = record_image(r, buffer, float_texel, row).view;
    } else if (binding->kind == DESCRIPTOR_UNIFORM_TEXELS ||
               binding->kind == DESCRIPTOR_STORAGE_TEXELS) {
        VkBufferViewCreateInfo info = {TYPE(BUFFER_VIEW_CREATE_INFO), .buffer = range.buffer,
                                       .format = float_texel, .range = range.range};

        MUST(vkCreateBufferView(d->device, &info, NULL, &view));
        VEC_PUSH(&r->arena, &r->views, view);
    }
    vkUpdateDescriptorSets(d->device, 1, &write, 0, NULL);
}

static void create_set_layout(struct run *r, uint32_t set)
{
    VkDescriptorSetLayoutBinding *bindings =
        ARENA_NEW(&r->arena, VkDescriptorSetLayoutBinding, r->inputs->binding_count);
    VkDescriptorSetLayoutCreateInfo info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                            .pBindings = bindings};

    for (uint32_t n = 0; n < r->inputs->binding_count; n++) {
        const struct device_binding *b = &r->inputs->bindings[n];

        if (b->set == set)
            bindings[info.bindingCount++] = (VkDescriptorSetLayoutBinding){
                b->binding, descriptor_types[b->kind], b->count, VK_SHADER_STAGE_ALL, NULL};
    }
    MUST(vkCreateDescriptorSetLayout(r->d->device, &info, NULL, &r->set_layouts[set]));
}

static void create_descriptors(struct run *r)
{
    const struct device_inputs *inputs = r->inputs;
    VkDevice device = r->d->device;
    VkDescriptorPoolSize sizes[DESCRIPTOR_KIND_COUNT];
    VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO),
                                       .maxSets = DEVICE_SET_COUNT,
                                       .poolSizeCount = COUNT_OF(sizes), .pPoolSizes = sizes};
    VkPipelineLayoutCreateInfo layout = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = DEVICE_SET_COUNT,
        .pSetLayouts = r->set_layouts, .pushConstantRangeCount = 1,
        .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, DEVICE_PUSH_BYTES}};

    for (uint32_t kind = 0; kind < DESCRIPTOR_KIND_COUNT; kind++)
        sizes[kind] = (VkDescriptorPoolSize){descriptor_types[kind], 1};
    for (uint32_t n = 0; n < inputs->binding_count; n++) {
        if (inputs->bindings[n].set >= DEVICE_SET_COUNT)
            die("the device has no descriptor set %u", inputs->bindings[n].set);
        sizes[inputs->bindings[n].kind].descriptorCount += inputs->bindings[n].count;
    }
    for (uint32_t set = 0; set < DEVICE_SET_COUNT; set++)
        create_set_layout(r, set);
    MUST(vkCreatePipelineLayout(device, &layout, NULL, &r->layout));
    MUST(vkCreateDescriptorPool(device, &pool, NULL, &r->pool));

    VkDescriptorSetAllocateInfo sets = {
        TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = r->pool,
        .descriptorSetCount = DEVICE_SET_COUNT, .pSetLayouts = r->set_layouts};
    MUST(vkAllocateDescriptorSets(device, &sets, r->sets));
    for (uint32_t n = 0; n < inputs->binding_count; n++)
        for (uint32_t element = 0; element < inputs->bindings[n].count; element++)
            write_descriptor(r, &inputs->bindings[n], element);
}

static void begin_run(struct run *r, struct device *d, const struct device_inputs *inputs)
{
    uint32_t count = inputs->specialization_count;

    *r = (struct run){.d = d, .inputs = inputs};

    VkSpecializationMapEntry *entries = ARENA_NEW(&r->arena, VkSpecializationMapEntry, count);
    for (uint32_t n = 0; n < count; n++)
        entries[n] = (VkSpecializationMapEntry){n, n * 4, 4};
    r->specialization = (VkSpecializationInfo){count, entries, count * 4, inputs->specializations};
    MUST(vkBeginCommandBuffer(d->commands,
                              &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    create_descriptors(r);
}

static void add_stage(struct run *r, VkShaderStageFlagBits stage, spvmill_module module)
{
    VkShaderModuleCreateInfo info = {TYPE(SHADER_MODULE_CREATE_INFO),
                                     .codeSize = module.word_count * sizeof *module.words,
                                     .pCode = module.words};
    VkShaderModule shader;

    if (module.word_count == 0)
        return;
    MUST(vkCreateShaderModule(r->d->device, &info, NULL, &shader));
    r->stages[r->stage_count++] = (VkPipelineShaderStageCreateInfo){
        TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = stage, .module = shader, .pName = "main",
        .pSpecializationInfo = &r->specialization};
}

static void record_bindings(const struct run *r, VkPipelineBindPoint point)
{
    VkCommandBuffer commands = r->d->commands;

    vkCmdBindPipeline(commands, point, r->pipeline);
    vkCmdBindDescriptorSets(commands, point, r->layout, 0, DEVICE_SET_COUNT, r->sets, 0, NULL);
    if (r->inputs->push_byte_size)
        vkCmdPushConstants(commands, r->layout, VK_SHADER_STAGE_ALL, 0, r->inputs->push_byte_size,
                           r->inputs->push_constants);
}

static void finish_run(struct run *r)
{
    const struct device *d = r->d;
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1,
                           .pCommandBuffers = &d->commands};

    record_barrier(d);
    MUST(vkEndCommandBuffer(d->commands));
    MUST(vkQueueSubmit(d->queue, 1, &submit, VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(d->queue));

    vkDestroyPipeline(d->device, r->pipeline, NULL);
    for (uint32_t n = 0; n < r->stage_count; n++)
        vkDestroyShaderModule(d->device, r->stages[n].module, NULL);
    vkDestroyDescriptorPool(d->device, r->pool, NULL);
    vkDestroyPipelineLayout(d->device, r->layout, NULL);
    for (uint32_t set = 0; set < DEVICE_SET_COUNT; set++)
        vkDestroyDescriptorSetLayout(d->device, r->set_layouts[set], NULL);
    for (uint32_t n = 0; n < r->views.count; n++)
        vkDestroyBufferView(d->device, r->views.at[n], NULL);
    for (uint32_t n = 0; n < r->images.count; n++) {
        vkDestroyImageView(d->device, r->images.at[n].view, NULL);
        vkDestroyImage(d->device, r->images.at[n].image, NULL);
        vkFreeMemory(d->device, r->images.at[n].memory, NULL);
    }
    arena_destroy(&r->arena);
}

void device_dispatch(struct device *d, spvmill_module shader, uint32_t group_count,
                     const struct device_inputs *inputs)
{
    struct run r;

    begin_run(&r, d, inputs);
    add_stage(&r, VK_SHADER_STAGE_COMPUTE_BIT, shader);

    VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .stage = r.stages[0],
                                        .layout = r.layout};
    MUST(vkCreateComputePipelines(d->device, VK_NULL_HANDLE, 1, &info, NULL, &r.pipeline));
    record_bindings(&r, VK_PIPELINE_BIND_POINT_COMPUTE);
    vkCmdDispatch(d->commands, group_count, 1, 1);
    finish_run(&r);
}

static VkPrimitiveTopology topology_of(const struct device_drawing *drawing)
{
    if (drawing->control.word_count)
        return VK_PRIMITIVE_TOPOLOGY_PATCH_LIST;
    return drawing->as_points ? VK_PRIMITIVE_TOPOLOGY_POINT_LIST
                              : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
}

static void create_graphics_pipeline(struct run *r, const struct device_drawing *drawing,
                                     VkFormat format, VkRect2D area)
{
    VkPipelineRenderingCreateInfo rendering = {TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                               .colorAttachmentCount = 1,
                                               .pColorAttachmentFormats = &format};
    VkPipelineVertexInputStateCreateInfo input = {TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO)};
    VkPipelineInputAssemblyStateCreateInfo assembly = {
        TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO), .topology = topology_of(drawing)};
    VkPipelineTessellationStateCreateInfo patches = {TYPE(PIPELINE_TESSELLATION_STATE_CREATE_INFO),
                                                     .patchControlPoints = 3};
    VkViewport whole = {0, 0, (float)drawing->width, (float)drawing->height, 0, 1};
    VkPipelineViewportStateCreateInfo viewport = {TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                                  .viewportCount = 1, .pViewports = &whole,
                                                  .scissorCount = 1, .pScissors = &area};
    VkPipelineRasterizationStateCreateInfo raster = {TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
                                                     .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineColorBlendAttachmentState all_channels = {.colorWriteMask = 0xF};
    VkPipelineColorBlendStateCreateInfo blend = {TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                 .attachmentCount = 1,
                                                 .pAttachments = &all_channels};
    VkGraphicsPipelineCreateInfo info = {
        TYPE(GRAPHICS_PIPELINE_CREATE_INFO), .pNext = &rendering,
        .stageCount = r->stage_count,        .pStages = r->stages,
        .pVertexInputState = &input,         .pInputAssemblyState = &assembly,
        .pTessellationState = &patches,      .pViewportState = &viewport,
        .pRasterizationState = &raster,      .pMultisampleState = &samples,
        .pColorBlendState = &blend,          .layout = r->layout};

    MUST(vkCreateGraphicsPipelines(r->d->device, VK_NULL_HANDLE, 1, &info, NULL, &r->pipeline));
}

void device_draw(struct device *d, const struct device_drawing *drawing,
                 const struct device_inputs *inputs)
{
    VkFormat format = drawing->is_integer ? VK_FORMAT_R32G32B32A32_UINT : float_texel;
    VkRect2D area = {.extent = {drawing->width, drawing->height}};
    struct run r;

    begin_run(&r, d, inputs);
    add_stage(&r, VK_SHADER_STAGE_VERTEX_BIT, drawing->vertex);
    add_stage(&r, VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT, drawing->control);
    add_stage(&r, VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT, drawing->evaluation);
    add_stage(&r, VK_SHADER_STAGE_GEOMETRY_BIT, drawing->geometry);
    add_stage(&r, VK_SHADER_STAGE_FRAGMENT_BIT, drawing->fragment);
    create_graphics_pipeline(&r, drawing, format, area);

    struct image picture = record_image(&r, drawing->picture, format,
                                        (VkExtent3D){drawing->width, drawing->height, 1});
    VkRenderingAttachmentInfo attachment = {TYPE(RENDERING_ATTACHMENT_INFO),
                                            .imageView = picture.view,
                                            .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkRenderingInfo rendering = {TYPE(RENDERING_INFO), .renderArea = area, .layerCount = 1,
                                 .colorAttachmentCount = 1, .pColorAttachments = &attachment};
    vkCmdBeginRendering(d->commands, &rendering);
    record_bindings(&r, VK_PIPELINE_BIND_POINT_GRAPHICS);
    vkCmdDraw(d->commands, drawing->vertex_count, 1, 0, 0);
    vkCmdEndRendering(d->commands);
    record_barrier(d);
    vkCmdCopyImageToBuffer(d->commands, picture.image, VK_IMAGE_LAYOUT_GENERAL,
                           d->buffers.at[drawing->picture.number], 1, &picture.region);
    finish_run(&r);
}
