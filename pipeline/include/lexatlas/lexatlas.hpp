#pragma once

// The lexatlas library. Its objects are immutable and cheap to copy, and any number of threads may
// use one. A failure is a std::runtime_error whose message says what to do.

#include "lexatlas/devices.hpp"
#include "lexatlas/document_map.hpp"
#include "lexatlas/forecasting.hpp"
#include "lexatlas/machines.hpp"
#include "lexatlas/model.hpp"
#include "lexatlas/reading.hpp"
#include "lexatlas/sentence_encoder.hpp"
#include "lexatlas/similarity.hpp"
#include "lexatlas/suggestion.hpp"
#include "lexatlas/term_tally.hpp"
#include "lexatlas/tfidf.hpp"
