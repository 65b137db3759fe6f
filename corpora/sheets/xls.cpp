// The cells of an Excel 97-2003 workbook ([MS-XLS], BIFF8).
#include <fmt/format.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include "corpora/excel/excel_module.hpp"
#include "corpora/sheets/number_format.hpp"
#include "corpora/sheets/sheet.hpp"

namespace lexatlas {
namespace {

enum class Biff : std::uint16_t {
    formula = 0x6,
    end = 0xA,
    date_mode = 0x22,
    password = 0x2F,
    more = 0x3C,
    sheet = 0x85,
    rk_run = 0xBD,
    style = 0xE0,
    strings = 0xFC,
    shared_text = 0xFD,
    number = 0x203,
    text = 0x204,
    flag = 0x205,
    formula_text = 0x207,
    rk = 0x27E,
    format = 0x41E,
    begin = 0x809
};

/// Walks a stream of records. Reading past the end of one goes on in those that continue it.
class BiffRecords {
public:
    explicit BiffRecords(std::string_view stream) : rest_(stream) {}

    Biff next() {
        const Biff type{load<std::uint16_t>(rest_)};
        const auto length = load<std::uint16_t>(rest_);
        record_ = rest_.substr(0, length);
        rest_.remove_prefix(record_.size());
        return type;
    }
    [[nodiscard]] std::size_t left() const { return record_.size(); }
    [[nodiscard]] const char* place() const { return std::to_address(rest_.begin()); }

    template <class T>
    T read() {
        if (record_.empty()) go_on();
        return load<T>(record_);
    }

    /// Its characters take one byte or two, which each record that continues it says anew.
    std::string text(std::size_t length) {
        auto flags = read<std::uint8_t>();
        const std::size_t runs = (flags & 8U) != 0 ? read<std::uint16_t>() : 0;
        const std::size_t phonetics = (flags & 4U) != 0 ? read<std::uint32_t>() : 0;
        icu::UnicodeString units;
        for (std::size_t i = 0; i < length; ++i) {
            if (record_.empty()) flags = read<std::uint8_t>();
            units.append((flags & 1U) != 0 ? read<char16_t>()
                                           : static_cast<char16_t>(read<std::uint8_t>()));
        }
        for (std::size_t i = 0; i < 4 * runs + phonetics; ++i) read<std::uint8_t>();
        std::string utf8;
        units.toUTF8String(utf8);
        return utf8;
    }

private:
    void go_on() {
        if (next() != Biff::more) throw Error("a record is cut short");
    }

    template <class T>
    static T load(std::string_view& bytes) {
        if (bytes.size() < sizeof(T)) throw Error("it is cut short or damaged");
        T value{};
        std::memcpy(&value, std::to_address(bytes.begin()), sizeof value);
        bytes.remove_prefix(sizeof value);
        return value;
    }

    std::string_view rest_;
    std::string_view record_;
};

/// Thirty bits of an integer or of a double's top, perhaps in hundredths.
double from_rk(std::uint32_t bits) {
    const double value = (bits & 2U) != 0 ? static_cast<std::int32_t>(bits) >> 2
                                          : std::bit_cast<double>(std::uint64_t{bits & ~3U} << 32);
    return (bits & 1U) != 0 ? value / 100 : value;
}

class XlsWorkbook {
public:
    XlsWorkbook(std::string_view stream, CellStore& store) : stream_(stream), store_(store) {
        BiffRecords records(stream);
        if (records.next() != Biff::begin || records.read<std::uint16_t>() != 0x600)
            throw Error("it is older than Excel 97");
        for (Biff type = records.next(); type != Biff::end; type = records.next())
            read_global(type, records);
        read_up_to_ = records.place();
    }

    void offer_sheets(SheetChoice& choice) {
        for (const auto& [name, offset, hidden] : sheets_) {
            if (const std::shared_ptr<Sheet> sheet = choice.begin(name, hidden)) {
                read_cells(offset);
                for (const auto& [place, text] : std::exchange(cells_, {}))
                    sheet->add(place.first, place.second, text);
                choice.end(sheet);
            }
        }
    }

private:
    using Place = std::pair<std::size_t, std::size_t>;
    struct Listed {
        std::string name;
        std::size_t offset;
        bool hidden;
    };

    void read_global(Biff type, BiffRecords& records) {
        store_.spend(128);
        if (type == Biff::password) throw Error("it has a password");
        if (type == Biff::date_mode) {
            from_1904_ = records.read<std::uint16_t>() == 1;
        } else if (type == Biff::format) {
            const auto id = records.read<std::uint16_t>();
            custom_[id] = NumberFormat(id, records.text(records.read<std::uint16_t>()));
        } else if (type == Biff::style) {
            const std::size_t id = records.read<std::uint32_t>() >> 16;
            formats_.push_back(custom_.contains(id) ? custom_[id] : NumberFormat(id, {}));
        } else if (type == Biff::sheet) {
            const auto offset = records.read<std::uint32_t>();
            const bool hidden = (records.read<std::uint16_t>() & 3U) != 0;
            sheets_.push_back({.name = records.text(records.read<std::uint8_t>()),
                               .offset = offset,
                               .hidden = hidden});
        } else if (type == Biff::strings) {
            for (std::uint64_t count = records.read<std::uint64_t>() >> 32; count > 0; --count) {
                store_.spend(sizeof(std::string_view));
                strings_.push_back(store_.keep(records.text(records.read<std::uint16_t>())));
            }
        }
    }

    /// A chart on the sheet is a stream within its stream.
    void read_cells(std::size_t offset) {
        if (offset >= stream_.size() || &stream_[offset] < read_up_to_)
            throw Error("its sheets overlap");
        BiffRecords records(stream_.substr(offset));
        records.next();
        for (std::size_t depth = 1; depth > 0;) {
            const Biff type = records.next();
            if (type == Biff::begin) ++depth;
            if (type == Biff::end) --depth;
            if (depth == 1) read_cell(type, records);
        }
        read_up_to_ = records.place();
    }

    void read_cell(Biff type, BiffRecords& records) {
        using enum Biff;
        if (type == formula_text) set(store_.keep(records.text(records.read<std::uint16_t>())));
        if (std::ranges::count(std::array{formula, rk_run, shared_text, number, text, flag, rk},
                               type) == 0)
            return;
        place_.first = records.read<std::uint16_t>();
        place_.second = records.read<std::uint16_t>();
        if (type == rk || type == rk_run) {
            for (; records.left() >= 6; ++place_.second) {
                const auto cell_style = records.read<std::uint16_t>();
                set_number(from_rk(records.read<std::uint32_t>()), cell_style);
            }
            return;
        }
        const auto cell_style = records.read<std::uint16_t>();
        if (type == shared_text) {
            const auto index = records.read<std::uint32_t>();
            if (index >= strings_.size()) throw Error("a cell's text is missing");
            set(strings_[index]);
        } else if (type == text) {
            set(store_.keep(records.text(records.read<std::uint16_t>())));
        } else if (type == flag) {
            // An error, such as #N/A, has 1 in the second byte.
            if (const auto bits = records.read<std::uint16_t>(); bits <= 1) set_flag(bits == 1);
        } else if (const auto bits = records.read<std::uint64_t>(); bits >> 48 != 0xFFFF) {
            set_number(std::bit_cast<double>(bits), cell_style);
        } else if ((bits & 0xFF) == 1) {
            // A formula's other results are marked in its lowest byte, and a text comes next.
            set_flag((bits >> 16 & 0xFF) != 0);
        }
    }

    void set(std::string_view text) {
        store_.spend(80);
        cells_[place_] = text;
    }
    void set_flag(bool flag) { set(flag ? "TRUE" : "FALSE"); }
    void set_number(double value, std::size_t style) {
        const NumberFormat format = style < formats_.size() ? formats_[style] : NumberFormat();
        set(store_.keep(format.show(fmt::format("{}", value), from_1904_)));
    }

    std::string_view stream_;
    CellStore& store_;
    const char* read_up_to_ = nullptr;
    bool from_1904_ = false;
    std::map<std::size_t, NumberFormat> custom_;
    std::vector<NumberFormat> formats_;  // Per cell style.
    std::deque<std::string_view> strings_;
    std::deque<Listed> sheets_;
    std::map<Place, std::string_view> cells_;  // Writers need not keep them in order.
    Place place_;
};

}  // namespace

void read_xls(const WholeFile& file, SheetChoice& choice) {
    const std::string stream = excel_module().workbook_stream(file.bytes);
    XlsWorkbook(stream, choice.store()).offer_sheets(choice);
}

}  // namespace lexatlas
