#pragma once

#include <string>

#include "core/journal.hpp"
#include "features/encoder/hub.hpp"
#include "features/encoder/hub_cache.hpp"

namespace lexatlas {

/// Brings a file into its snapshot, and returns its place there. The bytes gather in
/// blobs/DIGEST.incomplete, from which a later run goes on, and leave it only once they have the
/// published digest.
Path download(Hub& hub, const HubCache& cache, const std::string& file, const HubEntry& entry,
              Journal& journal);

}  // namespace lexatlas
