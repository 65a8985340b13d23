//! Learning from data.
