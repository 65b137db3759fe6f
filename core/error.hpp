#pragma once

#include <stdexcept>

namespace lexatlas {

/// Any failure that a user can act on. The message is one line: where, what, and how to go on.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A wrong call: an unknown option, or a value that can never be right.
class UsageError : public Error {
public:
    using Error::Error;
};

/// A device is missing, has failed or is full. Another device may still do the work.
class DeviceError : public Error {
public:
    using Error::Error;
};

}  // namespace lexatlas
