#include <arrow/io/memory.h>
#include <arrow/ipc/reader.h>
#include <arrow/record_batch.h>
#include <arrow/util/byte_size.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>

#include <numeric>
#include <set>

#include "core/statistics.hpp"
#include "corpora/arrow/arrow_calls.hpp"
#include "corpora/arrow/arrow_values.hpp"

namespace lexatlas {
namespace {

using Batch = std::shared_ptr<arrow::RecordBatch>;

/// What a table's rows need for as long as they last.
struct Layout {
    explicit Layout(std::size_t memory)
        : counted(arrow::system_memory_pool()), pool(&counted, static_cast<std::int64_t>(memory)) {}

    arrow::ProxyMemoryPool counted;
    arrow::CappedMemoryPool pool;
    std::vector<ArrowLeaf> leaves;
    std::vector<int> columns;  ///< Those that are read, in order.
};

class BatchRows final : public ArrowRows {
public:
    BatchRows(std::shared_ptr<const Layout> layout, const arrow::RecordBatch& batch)
        : layout_(std::move(layout)), columns_(batch.columns()), size_(batch.num_rows()) {}

    [[nodiscard]] std::size_t size() const override { return size_; }
    bool gather(std::size_t field, std::size_t row, StringList& values) const override {
        const ArrowLeaf& leaf = layout_->leaves[field];
        const auto place =
            std::ranges::lower_bound(layout_->columns, leaf.column) - layout_->columns.begin();
        return gather_values(*columns_[place], static_cast<std::int64_t>(row), leaf.steps, values);
    }

private:
    std::shared_ptr<const Layout> layout_;
    arrow::ArrayVector columns_;
    std::size_t size_;
};

/// Cuts the batches of either format to size.
class BatchedTable : public ArrowTable {
public:
    BatchedTable(std::string_view bytes, std::size_t memory)
        : layout_(std::make_shared<Layout>(memory)),
          input_(
              std::make_shared<arrow::io::BufferReader>(std::make_shared<arrow::Buffer>(bytes))) {}

    [[nodiscard]] const std::vector<std::string>& fields() const override { return fields_; }
    [[nodiscard]] std::size_t bytes_read() const override { return bytes_read_; }

    void start(std::span<const std::size_t> fields, std::size_t batch_bytes) override {
        std::set<int> columns;
        for (const std::size_t field : fields) columns.insert(layout_->leaves[field].column);
        layout_->columns.assign(columns.begin(), columns.end());
        batch_bytes_ = batch_bytes;
        open_columns(layout_->columns, batch_bytes);
    }

    std::shared_ptr<const ArrowRows> next() override {
        while (!batch_ || taken_ == batch_->num_rows()) {
            batch_ = nullptr;
            batch_ = read_batch();
            if (!batch_) return nullptr;
            const auto bytes = 8 * batch_->num_rows() + arrow::util::TotalBufferSize(*batch_);
            bytes_read_ += bytes;
            slice_ = 1 + batch_->num_rows() / (1 + bytes / static_cast<std::int64_t>(batch_bytes_));
            taken_ = 0;
        }
        const Batch slice = batch_->Slice(taken_, slice_);
        taken_ += slice->num_rows();
        return std::make_shared<BatchRows>(layout_, *slice);
    }

protected:
    void learn_fields(const arrow::Schema& schema) {
        layout_->leaves = leaves_of(schema);
        for (const ArrowLeaf& leaf : layout_->leaves) fields_.push_back(leaf.path);
    }
    [[nodiscard]] arrow::MemoryPool* pool() const { return &layout_->pool; }
    [[nodiscard]] const std::shared_ptr<arrow::io::BufferReader>& input() const { return input_; }

private:
    virtual void open_columns(const std::vector<int>& columns, std::size_t batch_bytes) = 0;
    /// Null at the end.
    virtual Batch read_batch() = 0;

    std::shared_ptr<Layout> layout_;
    std::shared_ptr<arrow::io::BufferReader> input_;
    std::vector<std::string> fields_;
    std::size_t batch_bytes_ = 1;
    std::size_t bytes_read_ = 0;
    Batch batch_;
    std::int64_t slice_ = 1;
    std::int64_t taken_ = 0;
};

class ParquetTable final : public BatchedTable {
public:
    ParquetTable(std::string_view bytes, std::size_t memory) : BatchedTable(bytes, memory) {
        parquet::ArrowReaderProperties properties(false);
        properties.set_pre_buffer(false);
        parquet::ReaderProperties pages(pool());
        pages.set_page_checksum_verification(true);
        parquet::arrow::FileReaderBuilder builder;
        check(builder.Open(input(), pages));
        file_ = checked(builder.memory_pool(pool())->properties(properties)->Build());
        std::shared_ptr<arrow::Schema> schema;
        check(file_->GetSchema(&schema));
        learn_fields(*schema);
    }

    [[nodiscard]] double share_read() const override {
        return ratio(rows_read_, file_->parquet_reader()->metadata()->num_rows());
    }

private:
    static void add_leaf_columns(const parquet::arrow::SchemaField& field,
                                 std::vector<int>& leaves) {
        if (field.is_leaf()) leaves.push_back(field.column_index);
        for (const auto& child : field.children) add_leaf_columns(child, leaves);
    }

    void open_columns(const std::vector<int>& columns, std::size_t batch_bytes) override {
        std::vector<int> leaves;
        for (const int column : columns)
            add_leaf_columns(file_->manifest().schema_fields[column], leaves);
        const auto metadata = file_->parquet_reader()->metadata();
        std::vector<int> groups(metadata->num_row_groups());
        std::iota(groups.begin(), groups.end(), 0);
        double bytes = 1;
        for (const int group : groups)
            bytes += static_cast<double>(metadata->RowGroup(group)->total_byte_size());
        // Texts that repeat are stored once, so the size that the file states may be far too low.
        const double rows = static_cast<double>(batch_bytes) * ratio(metadata->num_rows(), bytes);
        file_->set_batch_size(static_cast<std::int64_t>(std::clamp(rows, 1.0, 2048.0)));
        batches_ = checked(file_->GetRecordBatchReader(groups, leaves));
    }

    Batch read_batch() override {
        Batch batch = checked(batches_->Next());
        if (batch) rows_read_ += batch->num_rows();
        return batch;
    }

    std::unique_ptr<parquet::arrow::FileReader> file_;
    std::unique_ptr<arrow::RecordBatchReader> batches_;
    std::int64_t rows_read_ = 0;
};

/// Arrow's own file, which is Feather, or its stream.
class IpcTable final : public BatchedTable {
public:
    IpcTable(std::string_view bytes, std::size_t memory)
        : BatchedTable(bytes, memory), size_(bytes.size()) {
        arrow::ipc::IpcReadOptions options;
        options.memory_pool = pool();
        options.use_threads = false;
        if (bytes.starts_with("ARROW1")) {
            file_ = checked(arrow::ipc::RecordBatchFileReader::Open(input(), options));
        } else {
            stream_ = checked(arrow::ipc::RecordBatchStreamReader::Open(input(), options));
        }
        learn_fields(*(file_ ? file_->schema() : stream_->schema()));
    }

    [[nodiscard]] double share_read() const override {
        return file_ ? ratio(next_, file_->num_record_batches())
                     : ratio(checked(input()->Tell()), size_);
    }

private:
    void open_columns(const std::vector<int>& columns, std::size_t /*batch_bytes*/) override {
        columns_ = columns;
    }

    Batch read_batch() override {
        if (file_ && next_ == file_->num_record_batches()) return nullptr;
        const Batch all = checked(file_ ? file_->ReadRecordBatch(next_++) : stream_->Next());
        if (!all) return nullptr;
        Batch batch = checked(all->SelectColumns(columns_));
        // Its offsets are the file's own, and are trusted from here on.
        check(batch->ValidateFull());
        return batch;
    }

    std::size_t size_;
    std::shared_ptr<arrow::ipc::RecordBatchFileReader> file_;
    std::shared_ptr<arrow::RecordBatchReader> stream_;
    std::vector<int> columns_;
    int next_ = 0;
};

}  // namespace

std::shared_ptr<ArrowTable> open_arrow_table(std::string_view bytes, std::size_t memory) {
    if (bytes.starts_with("PAR")) return std::make_shared<ParquetTable>(bytes, memory);
    return std::make_shared<IpcTable>(bytes, memory);
}

}  // namespace lexatlas
