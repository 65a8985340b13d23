//! What is known of each event, found by its id.
//!
//! Calls come in the order of their ids. So pages of neighbouring ids stay in the cache, where a
//! hash table would miss it for every event.

use belfrog::procedure::TermId;
use hashbrown::HashMap;

use crate::plugins::bayes::formula::Literal;

const PAGE: u32 = 256;

#[derive(Clone, Copy)]
pub enum Place {
    Known(u32, Literal),
    /// Its variable's facts have been asked for. Until this event's come, another call
    /// need only wait for those.
    Blocked(TermId),
}

/// An event and its negation have one place.
#[derive(Default)]
pub struct EventIndex {
    /// Positions in `places`, counted from 1.
    pages: HashMap<u32, Box<[u32; PAGE as usize]>>,
    places: Vec<Place>,
}

fn page_and_slot(event: TermId) -> (u32, usize) {
    let number = event.to_bits() / 2;
    (number / PAGE, (number % PAGE) as usize)
}

impl EventIndex {
    #[inline]
    pub fn get(&self, event: TermId) -> Option<Place> {
        let (page, slot) = page_and_slot(event);
        Some(self.places[self.pages.get(&page)?[slot].checked_sub(1)? as usize])
    }

    pub fn insert(&mut self, event: TermId, place: Place) {
        let (page, slot) = page_and_slot(event);
        match &mut self.pages.entry(page).or_insert_with(|| Box::new([0; _]))[slot] {
            unused @ 0 => {
                self.places.push(place);
                *unused = self.places.len() as u32;
            }
            position => self.places[*position as usize - 1] = place,
        }
    }
}
