"""Builds a libOpenCL.so like a board vendor's: it is the driver itself, its soname has no number,
and it has only OpenCL 1.2's functions, without symbol versions. PoCL does the work.

Usage: bare_driver.py FOLDER
"""

import re
import subprocess
import sys
from pathlib import Path

HEAD = """
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl_icd.h>
"""

CORE = r"""
#include <dlfcn.h>
#include <string.h>

static cl_int (*list_platforms)(cl_uint, cl_platform_id*, cl_uint*);
static const cl_icd_dispatch* pocl;

__attribute__((constructor)) static void load(void) {
  void* (*find)(const char*) = dlsym(dlopen(POCL, RTLD_NOW), "clGetExtensionFunctionAddress");
  cl_platform_id platform;
  list_platforms = find("clIcdGetPlatformIDsKHR");
  list_platforms(1, &platform, NULL);
  pocl = *(cl_icd_dispatch**)platform;
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return list_platforms(room, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void* value,
                         size_t* size) {
  const char* own = name == CL_PLATFORM_NAME ? "Bare" : name == CL_PLATFORM_EXTENSIONS ? "" : NULL;
  if (!own) return pocl->clGetPlatformInfo(platform, name, room, value, size);
  if (value) strncpy(value, own, room);
  if (size) *size = strlen(own) + 1;
  return CL_SUCCESS;
}
"""


def forwarders():
    header = subprocess.check_output(
        ["cc", "-E", "-P", "-"], input=HEAD.replace("cl_icd.h", "cl.h"), text=True
    )
    header = re.sub(r"__attribute__\(\(\w+\)\)", "", header)
    for result, name, parameters in re.findall(
        r"extern\s+([\w\s*]+?)\b(cl[A-Z]\w+)(\([^;]*)", header
    ):
        if name not in ("clGetPlatformIDs", "clGetPlatformInfo"):
            flat = re.sub(r"\(\s*\*\s*(\w+)\)\s*\([^)]*\)", r" \1", parameters)
            names = [word for word in re.findall(r"(\w+)\s*[,)]", flat) if word != "void"]
            yield f"{result} {name}{parameters} {{ return pocl->{name}({', '.join(names)}); }}\n"


def build(folder):
    folder.mkdir(parents=True, exist_ok=True)
    library = folder / "libOpenCL.so"
    pocl = Path("/etc/OpenCL/vendors/pocl.icd").read_text().strip()
    subprocess.run(
        ["cc", "-shared", "-fPIC", f'-DPOCL="{pocl}"', "-Wl,-soname,libOpenCL.so", "-o", library]
        + ["-x", "c", "-"],
        input=HEAD + CORE + "".join(forwarders()),
        text=True,
        check=True,
    )
    return library


if __name__ == "__main__":
    build(Path(sys.argv[1]))
