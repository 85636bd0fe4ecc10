#pragma once

#include "server/access.hpp"
#include "server/service.hpp"

namespace clsweep {

// Checks a request's access and finds its route. Neither this nor a task that it gives throws.
std::variant<HttpResponse, HttpTask> dispatch(Service& service, const AccessRules& access,
                                              const HttpRequest& request);

}  // namespace clsweep
