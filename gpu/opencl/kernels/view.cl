/// Where a `DoubleView` lies in its array. As in gpu/opencl/dense.hpp.
typedef struct {
    long first;
    ulong rows;
    ulong columns;
    long row_step;
    long column_step;
} View;

/// The two arguments that a `LocatedView` stands for, and an entry of it.
#define VIEW(name) global double *name##_data, View name
#define AT(name, row, column) \
    name##_data[name.first + (long)(row) * name.row_step + (long)(column) * name.column_step]
