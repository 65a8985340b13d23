//! `load dates`: the calendar, on symbols such as `2027-01-31`.

mod iso;
mod parts;
mod spans;

use belfrog::Library;

pub fn library() -> Library {
    spans::add(parts::add(Library::new("dates")))
}
