#include "corpora/vectors/numpy_source.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <map>

#include "core/host.hpp"
#include "corpora/io/text.hpp"
#include "corpora/vectors/libsvm_lines.hpp"

namespace lexatlas {
namespace {

template <class T>
T load(const char* bytes) {
    T value{};
    std::memcpy(&value, bytes, sizeof value);
    return value;
}

double from_half(std::uint16_t bits) {
    const int exponent = bits >> 10 & 31;
    const double fraction = bits & 1023;
    const double magnitude =
        exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
    if (exponent == 31) return NAN;
    return (bits >> 15) != 0 ? -magnitude : magnitude;
}

/// One array in NumPy's format. Its errors do not name the file.
class NumpyArray {
public:
    /// Reads the rest of a stream or member.
    explicit NumpyArray(ByteStream& stream) {
        if (!read_up_to(12, stream) || !bytes_.starts_with("\x93NUMPY"))
            throw Error("not a NumPy array");
        first_ = bytes_[6] == 1 ? 10 + load<std::uint16_t>(&bytes_[8])
                                : 12 + std::size_t{load<std::uint32_t>(&bytes_[8])};
        if (first_ > 1 << 20) throw Error("an array's header is longer than 1 MiB");
        read_up_to(first_, stream);
        const std::string_view header = std::string_view(bytes_).substr(0, first_);
        const auto between = [&](std::string_view key, char end) {
            const std::size_t at = header.find(key);
            const std::string_view rest =
                at == std::string_view::npos ? "" : header.substr(at + key.size());
            return rest.substr(0, rest.find(end));
        };
        const std::string_view type = between("'descr': '", '\'');
        kind_ = type.size() > 2 && type[0] != '>' ? type[1] : '?';
        item_bytes_ =
            kind_ == '?' ? 0
                         : std::min<std::size_t>(parse_count(type.substr(2)).value_or(0), 1 << 20) *
                               (kind_ == 'U' ? 4 : 1);
        const bool is_number = std::string_view("fiub").find(kind_) != std::string_view::npos &&
                               std::has_single_bit(item_bytes_) && item_bytes_ <= 8;
        if (item_bytes_ == 0 || (!is_number && !is_text())) {
            throw Error(fmt::format("the type \"{}\" is not a little-endian number or string",
                                    printable(type)));
        }
        by_columns_ = between("'fortran_order': ", ',') == "True";
        const std::size_t room = available_memory() / 4 * 3 / item_bytes_;
        for (const std::string_view word : split(between("'shape': (", ')'), ',')) {
            if (trim(word).empty()) continue;
            const std::size_t length =
                shape_.emplace_back(parse_count(trim(word)).value_or(SIZE_MAX));
            size_ = length > 0 && size_ > room / length ? room + 1 : size_ * length;
        }
        if (size_ > room) throw Error("an array is cut short, or larger than the memory");
        // The header is believed once some of the array has come.
        const std::size_t end = first_ + size_ * item_bytes_;
        if (read_up_to(end / 64, stream)) bytes_.reserve(end);
        if (!read_up_to(end, stream)) throw Error("an array is cut short");
        while (!stream.read().empty()) continue;  // A checksum comes last.
    }

    [[nodiscard]] const std::vector<std::size_t>& shape() const { return shape_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool is_text() const { return kind_ == 'U' || kind_ == 'S'; }

    [[nodiscard]] double number(std::size_t i) const {
        const char* item = &bytes_[first_ + i * item_bytes_];
        if (kind_ == 'f' && item_bytes_ == 8) return load<double>(item);
        if (kind_ == 'f' && item_bytes_ == 4) return load<float>(item);
        if (kind_ == 'f' && item_bytes_ == 2) return from_half(load<std::uint16_t>(item));
        if (is_text()) return NAN;
        std::uint64_t bits = 0;
        std::memcpy(&bits, item, item_bytes_);
        const std::size_t spare = 64 - 8 * item_bytes_;
        return kind_ == 'i' ? static_cast<double>(static_cast<std::int64_t>(bits << spare) >> spare)
                            : static_cast<double>(bits);
    }
    [[nodiscard]] double number(std::size_t row, std::size_t column) const {
        return number(by_columns_ ? column * shape_[0] + row : row * shape_[1] + column);
    }
    /// Item `i` as a position up to `limit`.
    [[nodiscard]] std::size_t index(std::size_t i, std::size_t limit) const {
        const double value = i < size_ ? number(i) : -1;
        if (std::isnan(value) || value < 0 || value > static_cast<double>(limit))
            throw Error("the sparse matrix is damaged");
        return static_cast<std::size_t>(value);
    }
    [[nodiscard]] std::string text(std::size_t i) const {
        // A double would round a long id.
        if (item_bytes_ == 8 && kind_ == 'i')
            return std::to_string(load<std::int64_t>(&bytes_[first_ + 8 * i]));
        if (item_bytes_ == 8 && kind_ == 'u')
            return std::to_string(load<std::uint64_t>(&bytes_[first_ + 8 * i]));
        if (!is_text()) return fmt::format("{}", number(i));
        std::string text =
            decode(std::string_view(bytes_).substr(first_ + i * item_bytes_, item_bytes_),
                   kind_ == 'U' ? "UTF-32LE" : "UTF-8");
        text.erase(text.find_last_not_of('\0') + 1);
        repair_utf8(text);
        return text;
    }

    /// Gives the memory of these rows back, so that a large file is not held twice.
    void release_rows(std::size_t first, std::size_t last) const {
        const std::size_t row_bytes = shape_[1] * item_bytes_;
        if (!by_columns_)
            release_pages({&bytes_[first_ + first * row_bytes], (last - first) * row_bytes});
    }

private:
    /// Whether it now has so many bytes.
    bool read_up_to(std::size_t size, ByteStream& stream) {
        while (bytes_.size() < size) {
            const std::string_view more = stream.read();
            if (more.empty()) return false;
            bytes_ += more;
        }
        return true;
    }

    std::string bytes_;
    std::size_t first_ = 0;
    char kind_ = 0;
    std::size_t item_bytes_ = 0;
    bool by_columns_ = false;
    std::vector<std::size_t> shape_;
    std::size_t size_ = 1;
};

/// One label a line, perhaps as pandas writes a series: under a header, and after an index.
StringList read_label_file(const Path& path, std::size_t rows) {
    const std::string text = read_text(path);
    std::vector<std::string_view> lines;
    for_each_line(text, [&](std::string_view line) { lines.push_back(line); });
    while (lines.size() > rows && trim(lines.back()).empty()) lines.pop_back();
    const std::string head = lines.empty() ? "" : ascii_lower(trim(lines.front()));
    const bool indexed = head.starts_with(',');
    // A line too many is no header if its label comes again, unless that is pandas' "0".
    const bool header =
        lines.size() == rows + 1 &&
        (indexed || (head == "0" && content_extension(path) == ".csv") ||
         (!parse_number(head) && std::ranges::count(lines, lines.front()) == 1 && rows > 3));
    StringList labels;
    for (std::string_view line : std::span(lines).subspan(header ? 1 : 0)) {
        if (header && indexed) line.remove_prefix(line.find(',') + 1);
        if (line.size() > 1 && line.starts_with('"') && line.ends_with('"'))
            line = line.substr(1, line.size() - 2);
        labels.push_back(line);
    }
    return labels;
}

/// The arrays of a file, read as one matrix.
class NumpyMatrix {
public:
    NumpyMatrix(ByteStream& bytes, const Input& input) : separator_(input.label_separator) {
        if (!bytes.is_archive()) arrays_.emplace("", NumpyArray(bytes));
        while (const auto member = bytes.is_archive() ? bytes.next_member() : std::nullopt) {
            arrays_.emplace(member->stem(), NumpyArray(bytes));
        }
        if (has("format") && has("indptr")) {
            const NumpyArray& format = *find("format");
            if (format.size() != 1 || format.text(0) != "csr" || !has("data") || !has("indices") ||
                !has("shape")) {
                throw Error("the sparse matrix is not CSR (save matrix.tocsr())");
            }
            rows_ = find("shape")->index(0, find("indptr")->size());
            columns_ = find("shape")->index(1, INT32_MAX);
        } else {
            choose_dense();
        }
        for (const char* name : {"y", "labels"}) take(find(name), labels_);
        take(find("ids"), ids_);
        if (!input.labels_file.empty()) labels_ = read_label_file(input.labels_file, rows_);
        for (const StringList* list : {&labels_, &ids_}) {
            if (!list->empty() && list->size() != rows_)
                throw Error(fmt::format("there are {} labels or ids for {}", list->size(),
                                        counted(rows_, "row")));
        }
    }

    [[nodiscard]] std::size_t rows() const { return rows_; }
    [[nodiscard]] std::size_t columns() const { return columns_; }
    [[nodiscard]] bool has_labels() const { return !labels_.empty(); }

    /// Those from `first` up to `last`, which can be asked for only once.
    [[nodiscard]] ParsedChunk take_rows(std::size_t first, std::size_t last) const {
        ParsedChunk chunk;
        SparseMatrix sparse{.width = columns_ + 1};
        DenseMatrix dense{.width = columns_ + 1};
        if (dense_) dense.values.reserve((last - first) * dense.width);
        for (std::size_t row = first; row < last; ++row) {
            try {
                dense_ ? add_row(row, dense) : add_row(row, sparse);
                std::string labels;
                if (has_labels()) append_labels(labels_[row], separator_, labels);
                chunk.end_document(ids_.empty() ? "" : ids_[row], labels);
            } catch (const Error& error) {
                dense.values.resize(dense_ ? chunk.documents.records.size() * dense.width : 0);
                ++chunk.records;
                chunk.trouble.bad_records.add(
                    {.count = 1, .reason = fmt::format("row {}: {}", row + 1, error.what())});
            }
        }
        if (dense_) dense_->release_rows(first, last);
        chunk.documents.vectors = dense_ ? Matrix(std::move(dense)) : Matrix(std::move(sparse));
        return chunk;
    }

private:
    static double checked(double value) {
        if (std::abs(value) <= std::numeric_limits<float>::max()) return value;
        throw Error("a value is not a finite single-precision number");
    }

    /// Features count from 1, as in LIBSVM data. Adding 0 turns -0 into 0.
    void add_row(std::size_t row, DenseMatrix& rows) const {
        rows.values.resize(rows.values.size() + rows.width);
        const std::span<float> values = rows.row(rows.rows() - 1);
        values[0] = 0;
        for (std::size_t c = 0; c < columns_; ++c)
            values[c + 1] = static_cast<float>(checked(dense_->number(row, c))) + 0.0F;
    }

    void add_row(std::size_t row, SparseMatrix& rows) const {
        std::vector<LibsvmEntry> entries;
        const NumpyArray& values = *find("data");
        const NumpyArray& indices = *find("indices");
        const std::size_t last = find("indptr")->index(row + 1, values.size());
        for (std::size_t at = find("indptr")->index(row, last); at < last; ++at) {
            entries.push_back({.index = static_cast<Index>(indices.index(at, INT32_MAX - 1) + 1),
                               .value = checked(values.number(at))});
        }
        std::ranges::sort(entries, {}, &LibsvmEntry::index);
        if (std::ranges::adjacent_find(entries, {}, &LibsvmEntry::index) != entries.end())
            throw Error("a column is repeated (call sum_duplicates())");
        append_row(entries, rows);
    }

    [[nodiscard]] bool has(const std::string& name) const { return arrays_.contains(name); }
    [[nodiscard]] const NumpyArray* find(const std::string& name) const {
        const auto found = arrays_.find(name);
        return found == arrays_.end() ? nullptr : &found->second;
    }

    static void take(const NumpyArray* array, StringList& list) {
        for (std::size_t i = 0; array && i < array->size(); ++i) list.push_back(array->text(i));
    }

    void choose_dense() {
        for (const auto& [name, array] : arrays_) {
            if (array.shape().size() != 2 || array.size() == 0 || array.is_text() || name == "y" ||
                name == "labels")
                continue;
            if (dense_) throw Error("it holds several matrices (save one)");
            dense_ = &array;
        }
        if (!dense_) throw Error("it holds no matrix of numbers, rows by features");
        rows_ = dense_->shape()[0];
        columns_ = dense_->shape()[1];
    }

    std::optional<char> separator_;
    std::map<std::string, NumpyArray> arrays_;
    const NumpyArray* dense_ = nullptr;
    std::size_t rows_ = 0;
    std::size_t columns_ = 0;
    StringList labels_;
    StringList ids_;
};

class NumpySource final : public Source {
public:
    NumpySource(std::string name, std::shared_ptr<const NumpyMatrix> matrix)
        : name_(std::move(name)), matrix_(std::move(matrix)) {}

    [[nodiscard]] std::string name() const override { return name_; }
    [[nodiscard]] bool holds_vectors() const override { return true; }
    [[nodiscard]] std::optional<std::size_t> rows() const override { return matrix_->rows(); }
    [[nodiscard]] std::optional<std::size_t> columns() const override { return matrix_->columns(); }

    Chunk next() override {
        constexpr std::size_t chunk_rows = 1024;
        if (next_ == matrix_->rows()) return {};
        const std::size_t first =
            std::exchange(next_, std::min(next_ + chunk_rows, matrix_->rows()));
        return [first, last = next_, matrix = matrix_] { return matrix->take_rows(first, last); };
    }

private:
    std::string name_;
    std::shared_ptr<const NumpyMatrix> matrix_;
    std::size_t next_ = 0;
};

}  // namespace

std::unique_ptr<Source> open_numpy(ByteStream& bytes, Reading& reading) {
    try {
        const auto matrix = std::make_shared<NumpyMatrix>(bytes, reading.input);
        if (reading.labels == LabelUse::required && !matrix->has_labels())
            throw FileError(bytes.name(), "holds no labels", "give them with --labels");
        return std::make_unique<NumpySource>(bytes.name(), matrix);
    } catch (const FileError&) {
        throw;
    } catch (const Error& error) {
        throw FileError(bytes.name(), error.what(),
                        "write it with numpy.save, numpy.savez or scipy.sparse.save_npz");
    }
}

}  // namespace lexatlas
