// What the loader layers here share.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <string>

// The driver beneath.
extern cl_icd_dispatch real;

// Each layer defines this, to replace some of the driver's functions.
void intercept(cl_icd_dispatch& ours);

// An environment variable, or nothing.
std::string setting(const char* name);
void sleep_for(double seconds);
cl_program program_of(cl_kernel kernel);
// Whether its source, or its options once it is built, hold the text in FAULT_IN.
bool is_affected(cl_program program);

// In place of clCreateProgramWithSource, for a source in one piece.
template <void (*edit)(std::string& source)>
cl_program create_edited_program(cl_context context, cl_uint /*one*/, const char** texts,
                                 const std::size_t* sizes, cl_int* status) {
  std::string source = sizes == nullptr ? std::string(*texts) : std::string(*texts, *sizes);
  edit(source);
  const char* text = source.c_str();
  return real.clCreateProgramWithSource(context, 1, &text, nullptr, status);
}

// For a layer that poses as Mesa, which inlines every call unasked. PoCL must be asked, or it goes
// wrong: see tests/kernels/check-local-memory.
void ask_for_inlining(std::string& source);

// Where the answer to a query goes.
struct Answer {
  std::size_t size;
  void* value;
  std::size_t* needed;

  [[nodiscard]] cl_int bytes(const void* first, std::size_t count) const;
  [[nodiscard]] cl_int text(const std::string& all) const {
    return bytes(all.c_str(), all.size() + 1);
  }
  cl_int operator()(auto number) const { return bytes(&number, sizeof number); }
};
