#pragma once

#include <string>

namespace lexatlas::serve {

/// The service's description, in OpenAPI 3.1.
std::string openapi_text(std::size_t max_batch);

}  // namespace lexatlas::serve
