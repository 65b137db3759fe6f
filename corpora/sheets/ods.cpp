// The cells of an OpenDocument spreadsheet (OpenDocument 1.3, part 3, clause 9).
#include <algorithm>
#include <set>

#include "core/strings.hpp"
#include "corpora/sheets/package.hpp"
#include "corpora/sheets/sheet.hpp"

namespace lexatlas {
namespace {

std::size_t repeats(std::string_view count) {
    return std::clamp<std::size_t>(parse_count(count).value_or(1), 1, std::size_t{1} << 24);
}

/// The value of a cell that is not text, whose paragraphs show it only as some locale would.
std::string typed_value(const XmlAttributes& attributes) {
    if (const std::string_view flag = attributes["boolean-value"]; !flag.empty())
        return flag == "true" ? "TRUE" : "FALSE";
    if (std::string date(attributes["date-value"]); !date.empty()) {
        if (date.ends_with("T00:00:00")) date.resize(date.find('T'));
        std::ranges::replace(date, 'T', ' ');
        return date;
    }
    const std::string_view value = attributes["value"];
    const std::optional<double> number = parse_number(value);
    if (!number || attributes["value-type"] == "string") return {};
    return parse_count(value) ? std::string(value) : shown_number(*number);
}

class ContentVisitor final : public XmlVisitor {
public:
    explicit ContentVisitor(SheetChoice& choice) : choice_(choice) {}

    void open(std::string_view name, const XmlAttributes& attributes) override {
        if (ignored_ > 0 || is_aside(name)) {
            ++ignored_;
        } else if (name == "table") {
            sheet_ = choice_.begin(std::string(attributes["name"]),
                                   hidden_styles_.contains(attributes["style-name"]));
            row_ = 0;
        } else if (name == "style") {
            style_ = attributes["name"];
        } else if (name == "table-properties" && attributes["display"] == "false") {
            choice_.store().spend(64);
            hidden_styles_.insert(choice_.store().keep(style_));
        } else if (sheet_) {
            open_in_sheet(name, attributes);
        }
    }

    void close(std::string_view name) override {
        if (ignored_ > 0) {
            --ignored_;
        } else if (!sheet_) {
            return;
        } else if (name == "p") {
            in_paragraph_ = false;
        } else if (name.ends_with("table-cell")) {
            end_cell();
        } else if (name == "table-row") {
            end_row();
        } else if (name == "table") {
            choice_.end(std::exchange(sheet_, {}));
        }
    }

    void characters(std::string_view text) override {
        if (in_paragraph_ && ignored_ == 0) append_to_cell(text, text_);
    }

private:
    /// Equal cells side by side.
    struct Run {
        std::size_t column;
        std::size_t count;
        std::string_view text;
    };

    /// Comments, drawings and linked data have paragraphs and tables of their own.
    static bool is_aside(std::string_view name) {
        return name == "annotation" || name == "frame" || name == "custom-shape" ||
               name == "shapes" || name == "dde-links" || name == "tracked-changes";
    }

    void open_in_sheet(std::string_view name, const XmlAttributes& attributes) {
        if (name.ends_with("table-cell")) {
            columns_ = repeats(attributes["number-columns-repeated"]);
            text_ = typed_value(attributes);
            typed_ = !text_.empty();
        } else if (name == "table-row") {
            rows_ = repeats(attributes["number-rows-repeated"]);
            column_ = 0;
        } else if (name == "p" && !typed_) {
            if (!text_.empty()) append_to_cell("\n", text_);
            in_paragraph_ = true;
        } else if (name == "s") {
            characters(std::string(std::min<std::size_t>(repeats(attributes["c"]), 1000), ' '));
        } else if (name == "tab" || name == "line-break") {
            characters(name == "tab" ? "\t" : "\n");
        }
    }

    void end_cell() {
        if (!text_.empty()) {
            choice_.store().spend(runs_.size() == runs_.capacity() ? 2 * runs_.size() * sizeof(Run)
                                                                   : 0);
            runs_.push_back(
                {.column = column_, .count = columns_, .text = choice_.store().keep(text_)});
        }
        text_.clear();
        column_ += columns_;
    }

    void end_row() {
        for (std::size_t row = row_; row < row_ + rows_ && !runs_.empty(); ++row) {
            for (const auto& [first, count, text] : runs_) {
                for (std::size_t column = first; column < first + count; ++column)
                    sheet_->add(row, column, text);
            }
        }
        runs_.clear();
        row_ += rows_;
    }

    SheetChoice& choice_;
    std::shared_ptr<Sheet> sheet_;  // Null in one that is not wanted.
    std::string style_;
    std::set<std::string_view> hidden_styles_;
    std::size_t ignored_ = 0;  // How deep in an aside.
    std::size_t row_ = 0;
    std::size_t rows_ = 1;
    std::size_t column_ = 0;
    std::size_t columns_ = 1;
    std::vector<Run> runs_;
    std::string text_;
    bool typed_ = false;
    bool in_paragraph_ = false;
};

}  // namespace

void read_ods(const WholeFile& file, SheetChoice& choice) {
    ContentVisitor content(choice);
    Package(file).visit("content.xml", content);
}

}  // namespace lexatlas
