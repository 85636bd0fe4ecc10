clsweep_library(device identity.cpp matrix_units.cpp pairing.cpp quirks.cpp rates.cpp selection.cpp
                USES clsweep_os)
clsweep_library(opencl opencl/api.cpp opencl/discovery.cpp opencl/programs.cpp
                USES clsweep_device clsweep_boost OpenCL::OpenCL)
