//! Loading and saving networks.
