#pragma once

namespace lexatlas {

/// Unless it is told otherwise, Open MPI binds a rank to one core or socket, and leaves the rest
/// idle. This gives such a rank its launcher's cores. MPI must have been started.
void undo_default_binding();

}  // namespace lexatlas
