#pragma once

#include "core/file.hpp"
#include "core/modules.hpp"
#include "corpora/tables/held_table.hpp"

// lib/lexatlas/excel.so, which is loaded only by the jobs that need it.

namespace lexatlas {

/// Errors do not name the file.
struct ExcelModule {
    /// The records in an .xls file, which libgsf takes out of its compound file.
    std::string (*workbook_stream)(std::string_view file);
    /// By libxlsxwriter. The table must fit a sheet, and each text a cell.
    void (*write_xlsx)(const HeldTable& table, const Path& path);
};

inline const ExcelModule& excel_module() {
    return *static_cast<const ExcelModule*>(load_module("excel", "lexatlas_excel"));
}

}  // namespace lexatlas
