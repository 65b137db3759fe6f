#pragma once

#include <functional>

#include "core/file.hpp"
#include "core/modules.hpp"
#include "corpora/tables/held_table.hpp"

// lib/lexatlas/excel.so, which is loaded only by the jobs that need it.

namespace lexatlas {

struct XlsVisitor {
    /// Returns whether the sheet's cells, and its end, are wanted.
    std::function<bool(const std::string& name)> begin_sheet;
    std::function<void(std::size_t row, std::size_t column, std::string_view text)> text;
    std::function<void(std::size_t row, std::size_t column, double number)> number;
    std::function<void()> end_sheet;
};

/// Errors do not name the file.
struct ExcelModule {
    /// By FreeXL, which passes over formulas.
    void (*read_xls)(const Path& path, const XlsVisitor& visitor);
    /// By libxlsxwriter. The table must fit a sheet, and each text a cell.
    void (*write_xlsx)(const HeldTable& table, const Path& path);
};

inline const ExcelModule& excel_module() {
    return *static_cast<const ExcelModule*>(load_module("excel", "lexatlas_excel"));
}

}  // namespace lexatlas
