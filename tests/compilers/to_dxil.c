// to-dxil SOURCE KERNEL GROUP_SIZE OUTPUT OPTIONS... does what OpenCLOn12 does at clBuildProgram
// and at a kernel's first launch. It prints where the DXIL expects each argument. It is built
// inside Mesa's tree; see `install`.
#include <stdio.h>
#include <stdlib.h>

#include "clc_compiler.h"
#include "util/os_file.h"

static void say(void* unused, const char* text) { fputs(text, stderr); }

int main(int count, const char** words) {
  const struct clc_logger log = {.error = say, .warning = say};
  const struct clc_compile_args source = {
      .source = {"program.cl", os_read_file(words[1], NULL)},
      .args = words + 5,
      .num_args = count - 5,
      .features = {.int64 = true, .images = true, .images_write_3d = true},
      .address_bits = 64};
  struct clc_binary object, linked;
  const struct clc_binary* objects[] = {&object};
  struct clc_parsed_spirv parsed;
  if (!clc_compile_c_to_spirv(&source, &log, &object, NULL) ||
      !clc_link_spirv(&(struct clc_linker_args){objects, 1, 0}, &log, &linked) ||
      !clc_parse_spirv(&linked, &log, &parsed))
    return 1;

  static struct clc_runtime_arg_info arguments[256];
  const struct clc_runtime_kernel_conf launch = {.local_size = {atoi(words[3]), 1, 1},
                                                 .args = arguments,
                                                 .lower_bit_size = 64,
                                                 .max_shader_model = SHADER_MODEL_6_5,
                                                 .validator_version = DXIL_VALIDATOR_1_6};
  struct clc_libclc* library = clc_libclc_new_dxil(&log, &(struct clc_libclc_dxil_options){0});
  struct clc_dxil_object dxil = {0};
  if (!library ||
      !clc_spirv_to_dxil(library, &linked, &parsed, words[2], &launch, NULL, &log, &dxil))
    return 1;

  for (size_t i = 0; i < dxil.kernel->num_args; ++i)
    printf("%u %u\n", dxil.metadata.args[i].offset, dxil.metadata.args[i].globconstptr.buf_id);
  FILE* output = fopen(words[4], "wb");
  return !output || fwrite(dxil.binary.data, dxil.binary.size, 1, output) != 1 || fclose(output);
}
