#include "corpora/arrow/arrow_module.hpp"

#include "corpora/arrow/arrow_calls.hpp"

extern "C" [[gnu::visibility("default")]] const lexatlas::ArrowModule lexatlas_arrow{
    .open = lexatlas::open_arrow_table, .write = lexatlas::write_arrow_table};
