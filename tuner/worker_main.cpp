// clsweep-worker: the only process of the tuner's that loads an OpenCL driver.
#include "tuner/own/family.hpp"
#include "worker/process/serve.hpp"

int main() { return clsweep::serve_requests(clsweep::own::OwnFamily::from_bundle); }
