#pragma once

namespace lexatlas {

/// Marks a call of the library. A fork waits a while for those of other threads, since the child
/// would inherit their locks. It is made and ended with the GIL held.
class CallInFlight {
public:
    /// Waits for any fork that is under way.
    CallInFlight();
    CallInFlight(const CallInFlight&) = delete;
    CallInFlight(CallInFlight&&) = delete;
    CallInFlight& operator=(const CallInFlight&) = delete;
    CallInFlight& operator=(CallInFlight&&) = delete;
    ~CallInFlight();
};

}  // namespace lexatlas
